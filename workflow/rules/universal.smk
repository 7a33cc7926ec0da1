# The tables of the universal studies.


rule uda_means:
    """Average each metric over seeds, and over a benchmark's tasks."""
    input:
        tables("runs_uda_tasks"),
    output:
        table_files("uda_means", printed=True),
    log:
        f"{LOGS}/uda_means.log",
    localrule: True
    run:
        tabulate("shda.analysis.universal:means", input, output, log)


rule uda_leaderboard:
    """Rank the universal methods on each task."""
    input:
        tables("runs_uda_tasks"),
    output:
        table_files("uda_leaderboard", printed=True),
    log:
        f"{LOGS}/uda_leaderboard.log",
    localrule: True
    run:
        tabulate(
            "shda.analysis.leaderboard:leaderboard",
            input,
            output,
            log,
            alpha=plan.config.alpha,
            writer="shda.analysis.leaderboard:write",
        )


rule uda_comparisons:
    """Compare the universal methods, paired by task and seed."""
    input:
        tables("runs_uda_tasks"),
    output:
        table_files("uda_comparisons", printed=True),
    log:
        f"{LOGS}/uda_comparisons.log",
    localrule: True
    run:
        tabulate("shda.analysis.universal:comparisons", input, output, log, alpha=plan.config.alpha)


rule uda_w0_means:
    """Average the metrics of the w0 ablation."""
    input:
        tables("runs_uda_w0"),
    output:
        table_files("uda_w0_means", printed=True),
    log:
        f"{LOGS}/uda_w0_means.log",
    localrule: True
    run:
        tabulate("shda.analysis.universal:means", input, output, log)


rule uda_w0_comparisons:
    """Compare the two values of w0."""
    input:
        tables("runs_uda_w0"),
    output:
        table_files("uda_w0_comparisons", printed=True),
    log:
        f"{LOGS}/uda_w0_comparisons.log",
    localrule: True
    run:
        tabulate("shda.analysis.universal:comparisons", input, output, log, alpha=plan.config.alpha)


rule uda_recalls:
    """Give each class's recall, and its gain over source-only training."""
    input:
        runs_of("uda_analysis"),
    output:
        table_files("uda_recalls"),
    log:
        f"{LOGS}/uda_recalls.log",
    localrule: True
    run:
        tabulate("shda.analysis.universal_tables:recalls", input, output, log)


rule uda_embeddings:
    """Map the learned features by t-SNE."""
    input:
        runs_of("uda_analysis"),
    output:
        table_files("uda_embeddings"),
    log:
        f"{LOGS}/uda_embeddings.log",
    localrule: True
    run:
        tabulate("shda.analysis.universal_tables:embeddings", input, output, log)


rule uda_weights:
    """Collect the row weights on common and on private classes."""
    input:
        runs_of("uda_analysis"),
    output:
        table_files("uda_weights"),
    log:
        f"{LOGS}/uda_weights.log",
    localrule: True
    run:
        tabulate("shda.analysis.universal_tables:weights", input, output, log)


rule uda_thresholds:
    """Score S-UAN at each rejection threshold."""
    input:
        runs_of("uda_analysis"),
    output:
        table_files("uda_thresholds"),
    log:
        f"{LOGS}/uda_thresholds.log",
    localrule: True
    run:
        tabulate("shda.analysis.universal_tables:thresholds", input, output, log)


rule uda_bound:
    """Give the terms of S-UAN's bound along its sweeps."""
    input:
        runs_of("uda_target_size", "uda_overlap"),
        outputs.domains(["uda_target_size", "uda_overlap"]),
    output:
        table_files("uda_bound", printed=True),
    log:
        f"{LOGS}/uda_bound.log",
    localrule: True
    run:
        tabulate("shda.analysis.universal_tables:bound", input, output, log)
