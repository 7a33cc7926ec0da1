# Tables, figures and the report. Each table and figure is also a target, by its name.


localrules:
    table,
    figure,
    html_report,


rule table:
    input:
        lambda wildcards: outputs.jobs[wildcards.name].inputs,
        job=outputs.description("{name}"),
    output:
        report(outputs.folder + "/tables/{name}.csv", category="Tables", labels={"table": "{name}"}),
        outputs.folder + "/tables/{name}.tex",
    log:
        outputs.folder + "/logs/{name}.log",
    wildcard_constraints:
        name=one_of(outputs.tables),
    shell:
        "{PYTHON} -m shda.job {input.job:q} {output:q} 2>&1 | tee {log:q} >&2"


rule figure:
    input:
        lambda wildcards: outputs.jobs[wildcards.name].inputs,
        job=outputs.description("{name}"),
    output:
        report(
            outputs.folder + "/figures/{name}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        outputs.folder + "/figures/{name}.pdf",
    log:
        outputs.folder + "/logs/{name}.log",
    wildcard_constraints:
        name=one_of(outputs.figures),
    params:
        caption=lambda wildcards: re.sub(r"([^\w\s])", r"\\\1", outputs.captions[wildcards.name]),
    shell:
        "{PYTHON} -m shda.job {input.job:q} {output:q} 2>&1 | tee {log:q} >&2"


rule html_report:
    input:
        outputs.jobs["report"].inputs,
        job=outputs.description("report"),
    output:
        outputs.folder + "/report.html",
    log:
        outputs.folder + "/logs/report.log",
    shell:
        "{PYTHON} -m shda.job {input.job:q} {output:q} 2>&1 | tee {log:q} >&2"


for name, path in (outputs.tables | outputs.figures).items():

    rule:
        name:
            name
        input:
            path,
