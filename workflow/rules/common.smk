# The plan, and the functions through which the rules read it and start their jobs.

import math
import re
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from snakemake.exceptions import WorkflowError

from shda.core.files import CACHE, atomic_path
from shda.errors import InputError
from shda.jobs import start
from shda.planning.keys import check_unchanged
from shda.planning.outputs import Outputs
from shda.planning.plan import Plan
from shda.planning.stamps import Stamps


@contextmanager
def plain_errors():
    try:
        yield
    except (InputError, start.JobFailed) as error:
        raise WorkflowError(str(error)) from None


with plain_errors():
    plan = Plan(config)
    outputs = Outputs(plan)
    stamps = Stamps(outputs)

FOLDER = outputs.folder
LOGS = f"{FOLDER}/logs"
DOMAINS = f"{CACHE}/domains"
CACHE_LOGS = f"{CACHE}/logs"
# A scheduler gives a job its GPU whole.
JOBS_PER_GPU = 1 if workflow.remote_exec else plan.config.jobs_per_gpu

DRAWING = ["shda.jobs.draw", "matplotlib.backends.backend_pdf"]


@cache
def preload():
    """Have the fork server import what this run's jobs need, and no more."""
    modules = {"shda.jobs.prepare", "shda.data.noise"}
    for one in list(workflow.dag.needrun_jobs()):
        if "block" in one.wildcards.keys():
            # A user's module might start CUDA, which no fork survives.
            ours = [name for name in step(one.wildcards).code if name.startswith("shda.")]
            modules |= {"shda.jobs.train", *ours}
            modules |= {"torch"} if step(one.wildcards).arguments["block"].device else set()
        elif any(path.endswith(".png") for path in one.output):
            modules |= {*DRAWING, outputs.figures[one.wildcards.name].function}
        elif any(path.endswith(".csv") for path in one.output):
            modules |= {"shda.jobs.publish", "shda.analysis.tables"}
    start.preload(sorted(name.partition(":")[0] for name in modules))


def launch(function, log, threads, /, *arguments, **settings):
    preload()
    with plain_errors():
        start.run(function, str(log), threads, *arguments, **settings)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


# Files of the cache.


def step(wildcards):
    with plain_errors():
        return plan.step(wildcards.key, wildcards.get("block"))


def forced_rules():
    return {forced.name for forced in workflow.dag.forcerules}


@cache
def is_forced(path):
    own = plan.step_of(path)
    asked = workflow.dag_settings.forceall or own.rule in forced_rules()
    return asked or path in workflow.dag.forcefiles or any(map(is_forced, own.inputs))


def needs(wildcards):
    """A cache file's name says all that decides it, so only force can rerun a finished one.

    It leaves out an input that was deleted, since Snakemake would rerun it when that comes back.
    """
    own = step(wildcards)
    if is_forced(own.path) or not Path(own.path).exists():
        with plain_errors():
            plan.check_supplied(own)
        return own.inputs
    return [ancient(path) for path in own.inputs if Path(path).exists()]


def megabytes(wildcards, attempt):
    return math.ceil(step(wildcards).megabytes * 1.5 * 2 ** (attempt - 1))


def minutes(wildcards, attempt):
    return math.ceil((10 + 3 * step(wildcards).seconds / 60) * 2 ** (attempt - 1))


def longest_first(wildcards):
    return math.ceil(step(wildcards).seconds)


def fetch_all(log):
    launch("shda.jobs.prepare:fetch_all", log, 1, plan.downloads(), plan.data_files())


def job(function, wildcards, log, threads=1, **more):
    """Write a file of the cache, by a call of `function` with its step's arguments."""
    own = step(wildcards)
    with plain_errors():
        check_unchanged(*own.code)
    launch(function, log, threads, own.path, **own.arguments, **more)


# Tables, figures and the report.


def manifest(study):
    return f"{FOLDER}/manifests/{study}.json"


def table(name):
    return f"{FOLDER}/tables/{name}.csv"


def table_files(name, printed=False):
    listed = report(table(name), category="Tables", labels={"table": name})
    return [listed, f"{FOLDER}/tables/{name}.tex"] if printed else [listed]


def figure_files(name):
    formats = dict.fromkeys(["png", *plan.config.figures.formats, "txt"])
    return [f"{FOLDER}/figures/{name}.{suffix}" for suffix in formats]


def tables(*names):
    """Those of these tables that the config has."""
    return [table(name) for name in names if name in outputs.tables]


def manifests(*studies):
    return [manifest(study) for study in studies if study in plan.results]


def runs_of(*studies):
    """The manifests of those of these studies that the config has, and the files of their runs."""
    return manifests(*studies) + plan.run_files(studies)


def write_manifest(study):
    with atomic_path(manifest(study)) as partial:
        partial.write_text(outputs.manifest(study))


def publish(job_function, input, output, log, *code, **settings):
    files = list(output), list(input)
    with plain_errors(), stamps.stamping(files[0][0], files[1], job_function, *code):
        launch(job_function, log, 1, *files, *code, **settings)


def tabulate(function, input, output, log, **settings):
    """Write the table that `function` makes of the input."""
    if (name := Path(output[0]).stem) not in outputs.tables:
        raise WorkflowError(f"None of this config's studies gives the table {name}.")
    publish("shda.jobs.publish:table", input, output, log, function, **settings)


def draw(figure, input, output, log):
    settings = {key: getattr(figure, key) for key in ("arguments", "caption", "note")}
    settings |= plan.config.figures.model_dump(include={"width", "font_size"})
    publish("shda.jobs.draw:figure", input, output, log, figure.function, **settings)


def force_outdated(wildcards):
    """Snakemake knows only file times, so tell it which results differ by content."""
    workflow.dag.forcefiles.update(stamps.outdated)
    return []


def named_target(name, paths):
    """The input of a target that only names files. To force it is to force them."""

    def files(wildcards):
        if name in forced_rules():
            workflow.dag.forcefiles.update(paths)
        return paths

    return files


def lift_rate_limit():
    """Only a cluster needs one. Each finished job adds a timer to it, until they fill a core."""
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


def report_failed_runs():
    """A run that failed is stored and shown as such, but the exit status must say so."""
    jobs = [one for one in workflow.dag.jobs if "block" in one.wildcards.keys()]
    files = [step(one.wildcards).path for one in jobs]
    try:
        launch("shda.store.runs:refuse_failures", f"{LOGS}/failures.log", 1, files)
    except WorkflowError:
        # With nothing to do, the next start would succeed.
        stamps.forget(f"{FOLDER}/report.html")
        raise
