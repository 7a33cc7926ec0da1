# The shda workflow: download → domains and splits → runs → tables → figures and report.

from snakemake.utils import min_version

min_version("9.27")

# A config stands alone, but Snakemake merges it into this one. So the demo loads only when no
# file is given.
if not workflow.config_settings.configfiles:

    configfile: workflow.current_basedir.join("config/config.yaml").get_path_or_uri(False)


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/universal.smk"
include: "workflow/rules/figures.smk"


rule all:
    """Every table and figure of the config, and its report."""
    default_target: True
    input:
        f"{FOLDER}/report.html",
        [table(name) for name in outputs.tables],
        [figure_files(name) for name in outputs.figures],


onstart:
    lift_rate_limit()


onsuccess:
    report_failed_runs()
