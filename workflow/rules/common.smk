# The plan, and the look-ups through which the rules read it.

import math
import os
import re
import shlex
import sys

from snakemake.exceptions import WorkflowError

from shda.errors import InputError
from shda.core.files import CACHE
from shda.studies.outputs import Outputs
from shda.studies.plan import Plan

try:
    plan = Plan(config)
    outputs = Outputs(plan)
except InputError as error:
    raise WorkflowError(str(error)) from None
if workflow.is_main_process:
    outputs.write_descriptions()

# Rules use `shell`, since `script` cannot start a Python whose path has a space.
PYTHON = shlex.quote(sys.executable)
LOGS = f"{CACHE}/logs"


def cache_path(wildcards):
    return f"{CACHE}/{wildcards.kind}/{wildcards.file}"


def cache_job(wildcards):
    return plan.job(cache_path(wildcards))


def cache_inputs(wildcards):
    """A cache file's name says all that decides it, so nothing can make a finished one stale."""
    return [] if os.path.exists(cache_path(wildcards)) else cache_job(wildcards).inputs


def cache_description(wildcards):
    return cache_job(wildcards).to_json()


def megabytes(wildcards, attempt):
    return math.ceil(cache_job(wildcards).megabytes * 1.5 * 2 ** (attempt - 1))


def minutes(wildcards, attempt):
    return math.ceil((10 + 3 * cache_job(wildcards).seconds / 60) * 2 ** (attempt - 1))


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


def run_files(gpu):
    """A pattern for the run files of the methods that do, or do not, ask for a GPU."""
    folders = {path.split("/")[-2] for path in plan.run_files() if plan.job(path).gpu == gpu}
    return f"[^/]+/[^/]+/(?:{one_of(sorted(folders))})/[^/]+"
