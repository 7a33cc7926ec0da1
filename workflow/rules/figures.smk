# Figures and the report. Each figure, and each study's table of runs, is a target by its name.

REPORTED = (
    "runs leaderboard uda_leaderboard observations equivalence comparisons spearman published "
    "summary table3 uda_means uda_comparisons uda_w0_means uda_w0_comparisons uda_bound"
).split()


rule figure:
    """Draw a figure from its tables, and write its caption."""
    input:
        lambda wildcards: tables(*outputs.figures[wildcards.name].tables),
    output:
        report(
            figure_files("{name}")[0],
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        figure_files("{name}")[1:],
    log:
        f"{LOGS}/{{name}}.log",
    wildcard_constraints:
        name=one_of(outputs.figures),
    localrule: True
    params:
        caption=lambda wildcards: re.sub(
            r"([^\w\s])", r"\\\1", outputs.figures[wildcards.name].caption
        ),
    run:
        draw(outputs.figures[wildcards.name], input, output, log)


rule html_report:
    """Gather the verdicts, figures, tables and provenance on one page."""
    input:
        manifest("config"),
        tables(*REPORTED),
        [figure_files(name) for name in outputs.figures],
    output:
        f"{FOLDER}/report.html",
    log:
        f"{LOGS}/report.log",
    localrule: True
    run:
        publish("shda.jobs.report:report", input, output, log)


NAMED = {name: (one.caption, figure_files(name)) for name, one in outputs.figures.items()} | {
    f"runs_{study}": (f"The runs of the study {study}.", [table(f"runs_{study}")])
    for study in plan.results
}

for name, (description, paths) in NAMED.items():

    rule:
        name:
            name
        input:
            named_target(name, paths),

    getattr(rules, name).rule.docstring = description
