# One job fits one method on one target, for a block of runs.


use rule domain as train with:
    wildcard_constraints:
        kind="runs",
        file=run_files(gpu=False),
    threads: plan.config["threads"]


use rule domain as train_neural with:
    wildcard_constraints:
        kind="runs",
        file=run_files(gpu=True),
    threads: plan.config["threads"]
    resources:
        gpu=1,
        mem_mb=megabytes,
        runtime=minutes,
