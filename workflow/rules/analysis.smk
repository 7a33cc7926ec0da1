# From stored runs to tables, and from those to tests and verdicts.


rule manifest:
    """List a study's runs, each with its place in the figures."""
    input:
        force_outdated,
    output:
        manifest("{study}"),
    log:
        f"{LOGS}/manifest_{{study}}.log",
    wildcard_constraints:
        study=one_of(["config", *plan.results]),
    priority: FIRST + 1
    localrule: True
    run:
        write_manifest(wildcards.study)


rule table:
    """Score a study's runs."""
    input:
        lambda wildcards: runs_of(wildcards.study),
    output:
        table_files("runs_{study}"),
    log:
        f"{LOGS}/runs_{{study}}.log",
    localrule: True
    run:
        tabulate("shda.analysis.tables:runs", input, output, log)


rule runs:
    """Join the runs of all studies."""
    input:
        tables(*(f"runs_{study}" for study in plan.results)),
    output:
        table_files("runs"),
    log:
        f"{LOGS}/runs.log",
    localrule: True
    run:
        tabulate("shda.analysis.tables:concatenate", input, output, log)


rule shda_runs:
    """Join the runs of the semi-supervised studies."""
    input:
        tables(*(f"runs_{study}" for study in outputs.semi_supervised)),
    output:
        table_files("shda_runs"),
    log:
        f"{LOGS}/shda_runs.log",
    localrule: True
    run:
        tabulate("shda.analysis.tables:concatenate", input, output, log)


rule summary:
    """Average each method's accuracy over the trials."""
    input:
        tables("shda_runs"),
    output:
        table_files("summary"),
    log:
        f"{LOGS}/summary.log",
    localrule: True
    run:
        tabulate("shda.analysis.verdicts:summary", input, output, log)


rule leaderboard:
    """Rank the methods on each task."""
    input:
        tables("shda_runs"),
    output:
        table_files("leaderboard", printed=True),
    log:
        f"{LOGS}/leaderboard.log",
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


rule comparisons:
    """Compare the methods, split by split."""
    input:
        tables("shda_runs"),
    output:
        table_files("comparisons", printed=True),
    log:
        f"{LOGS}/comparisons.log",
    localrule: True
    run:
        tabulate("shda.analysis.verdicts:comparisons", input, output, log, alpha=plan.config.alpha)


rule equivalence:
    """Test whether changing the source changes the accuracy."""
    input:
        tables("shda_runs"),
    output:
        table_files("equivalence", printed=True),
    log:
        f"{LOGS}/equivalence.log",
    localrule: True
    run:
        tabulate(
            "shda.analysis.verdicts:equivalence",
            input,
            output,
            log,
            alpha=plan.config.alpha,
            margin=plan.config.margin,
        )


rule orders:
    """List the class orders of Figure 5."""
    input:
        manifests("permutation"),
    output:
        table_files("orders"),
    log:
        f"{LOGS}/orders.log",
    localrule: True
    run:
        tabulate("shda.analysis.tables:orders", input, output, log)


rule table3:
    """Give the norms of the noise's means and covariances (Table III)."""
    input:
        manifests("noise_scale"),
        outputs.domains(["noise_scale"], targets=False),
    output:
        table_files("table3", printed=True),
    log:
        f"{LOGS}/table3.log",
    localrule: True
    run:
        tabulate("shda.analysis.tables:noise_norms", input, output, log)


rule histories:
    """Collect the training curves of the networks that record them."""
    input:
        runs_of(*outputs.recording),
    output:
        table_files("histories"),
    log:
        f"{LOGS}/histories.log",
    localrule: True
    run:
        tabulate("shda.analysis.tables:histories", input, output, log)


rule traces:
    """Collect KTF's losses and accuracy during training."""
    input:
        runs_of("ktf"),
    output:
        table_files("traces"),
    log:
        f"{LOGS}/traces.log",
    localrule: True
    run:
        tabulate("shda.analysis.tables:traces", input, output, log)


rule spearman:
    """Correlate KTF's gain with its source losses (Section VI)."""
    input:
        tables("traces"),
    output:
        table_files("spearman", printed=True),
    log:
        f"{LOGS}/spearman.log",
    localrule: True
    run:
        tabulate("shda.analysis.correlation:spearman", input, output, log)


rule embeddings:
    """Map KTF's common space by t-SNE."""
    input:
        manifests("ktf"),
        outputs.embedded_runs("ktf"),
    output:
        table_files("embeddings"),
    log:
        f"{LOGS}/embeddings.log",
    localrule: True
    run:
        tabulate("shda.analysis.tables:embeddings", input, output, log)


rule alignment:
    """Measure the cosines between KTF's class means."""
    input:
        manifests("ktf"),
        outputs.embedded_runs("ktf"),
    output:
        table_files("alignment"),
    log:
        f"{LOGS}/alignment.log",
    localrule: True
    run:
        tabulate("shda.analysis.tables:alignment", input, output, log)


rule observations:
    """Judge the paper's three observations."""
    input:
        tables("equivalence", "comparisons", "spearman"),
    output:
        table_files("observations", printed=True),
    log:
        f"{LOGS}/observations.log",
    localrule: True
    run:
        tabulate("shda.analysis.observations:observations", input, output, log, by_name=True)


rule published:
    """Set the paper's numbers beside ours."""
    input:
        tables("runs", "table3", "spearman"),
    output:
        table_files("published", printed=True),
    log:
        f"{LOGS}/published.log",
    localrule: True
    run:
        tabulate(
            "shda.analysis.published:published",
            input,
            output,
            log,
            by_name=True,
            release=bool(plan.config.release),
            departures=outputs.departures(),
        )
