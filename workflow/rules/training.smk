# One job fits one method on one target, for a block of runs.


rule train:
    """Fit a method on the CPU, with the held-out labels hidden, and store its predictions."""
    input:
        needs,
    output:
        f"{CACHE}/runs/{{target}}/{{source}}/{{method}}-{{key}}/{{block}}",
    log:
        f"{CACHE_LOGS}/runs/{{target}}/{{source}}/{{method}}-{{key}}/{{block}}.log",
    wildcard_constraints:
        key=one_of(plan.keys_of("train")),
    priority: longest_first
    threads: plan.config.threads
    resources:
        mem_mb=megabytes,
        runtime=minutes,
    run:
        job("shda.jobs.train:train", wildcards, log, threads, jobs_per_gpu=JOBS_PER_GPU)


rule train_neural:
    """The same for a network that may use a GPU."""
    input:
        needs,
    output:
        f"{CACHE}/runs/{{target}}/{{source}}/{{method}}-{{key}}/{{block}}",
    log:
        f"{CACHE_LOGS}/runs/{{target}}/{{source}}/{{method}}-{{key}}/{{block}}.log",
    wildcard_constraints:
        key=one_of(plan.keys_of("train_neural")),
    priority: longest_first
    threads: plan.config.threads
    resources:
        gpu=1,
        mem_mb=megabytes,
        runtime=minutes,
    run:
        job("shda.jobs.train:train", wildcards, log, threads, jobs_per_gpu=JOBS_PER_GPU)
