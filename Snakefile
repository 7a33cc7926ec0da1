# The shda workflow: download → domains and splits → runs → tables → figures and report.

from snakemake.utils import min_version

min_version("9.20")

# Snakemake merges --configfile into this file. A config stands alone, so the demo loads only
# when none is given.
if not workflow.overwrite_configfiles:

    configfile: f"{workflow.basedir}/config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/results.smk"


rule all:
    default_target: True
    input:
        f"{outputs.folder}/report.html",
        outputs.tables.values(),
        [path.removesuffix(".csv") + ".tex" for path in outputs.tables.values()],
        [path.removesuffix(".png") + ".pdf" for path in outputs.figures.values()],
        outputs.figures.values(),
        plan.run_files(),
