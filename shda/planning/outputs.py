"""Which tables and figures a config has, and the manifests that they are made from."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from textwrap import shorten
from typing import Any

from shda.core.files import RESULTS
from shda.core.questions import Question
from shda.planning.config import CATALOGUE, Config, catalogue
from shda.planning.plan import Plan, Result
from shda.studies import STUDIES
from shda.studies.study import Figure

VERDICTS = ("shda_runs", "summary", "comparisons", "equivalence", "observations")
TRAINING = Figure(
    "training",
    "shda.plots.curves:training",
    "Each loss term, and the accuracy on the held-out rows, during training.",
    ["histories"],
)


class Outputs:
    """``tables`` names each table of the config, and ``figures`` describes each figure."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.config = plan, plan.config
        self.folder = f"{RESULTS}/{self.config.name}"
        self.studies = [STUDIES[name] for name in plan.results]
        self.semi_supervised = [study.name for study in self.studies if study.kind.labels_target]
        # A sweep or a label budget would repeat the same curves at each of its levels.
        plain = [s.name for s in self.studies if s.question != Question.CURVE] or plan.results
        self.recording = [name for name in plain if any(map(_records, plan.results[name]))]
        self.tables = list(dict.fromkeys(self._tables()))
        self.figures = {figure.name: figure for figure in self._figures()}
        self.manifest = cache(self._manifest)

    def _tables(self) -> Iterator[str]:
        for study in self.studies:
            methods = {result.choice.name for result in self.plan.results[study.name]}
            yield from ("runs", f"runs_{study.name}")
            yield from (table.name for table in study.tables if table.needs(methods))
            if study.kind.labels_target:
                yield from VERDICTS
            if study.kind.labels_target and study.question != Question.CURVE:
                yield "leaderboard"
            if study.question not in (None, Question.RANKING, Question.CURVE):
                yield "published"
        if self.recording:
            yield "histories"

    def _figures(self) -> Iterator[Figure]:
        for study in self.studies:
            for figure in study.figures:
                tables = [t for t in figure.tables or [f"runs_{study.name}"] if t in self.tables]
                caption = figure.caption
                own = any(task.level == figure.name for task in self.plan.tasks[study.name])
                if figure.stands_in_for and self.config.options[study.name].stands_in and not own:
                    task = self.plan.tasks[study.name][0].panel
                    caption += f" {task} stands in for the paper's {figure.stands_in_for}."
                arguments = dict(figure.arguments)
                if "oracle" in arguments:
                    arguments["oracle"] = self.config.figures.oracle
                if tables:
                    note = self._left_out(study.name)
                    yield replace(
                        figure, tables=tables, caption=caption, arguments=arguments, note=note
                    )
        if self.recording:
            yield TRAINING

    def departures(self) -> str:
        """How the config makes a name mean something else than it does in the paper."""
        public = Config(name="public", studies=self.config.studies, **catalogue())
        redefined = [
            name
            for section in ("datasets", "files")
            for name, entry in getattr(public, section).items()
            if getattr(self.config, section)[name] != entry
        ]
        tuned = [name for name, entry in self.config.estimators.items() if entry.settings]
        said = {"redefines": redefined, "changes the settings of": tuned}
        return " ".join(
            f"This config {verb} {shorten(', '.join(names), 60)}."
            for verb, names in said.items()
            if names
        )

    def _left_out(self, study: str) -> str:
        tasks = [t for t in self.plan.left_out[study] if not t.level.startswith("uda_fig")]
        names = dict.fromkeys(d.label for t in tasks for d in (t.source, t.target) if d.lacks)
        return f"Left out for lack of data: tasks with {', '.join(names)}." if tasks else ""

    def _manifest(self, name: str) -> str:
        """A study's runs and their places or, under the name ``config``, what the report says."""
        if name == "config":
            content, files = self._description(), self.plan.run_files()
        else:
            options = self.config.options[name].model_dump(mode="json")
            entries = [self._entry(name, result) for result in self.plan.results[name]]
            content = {"study": name, "options": options, "entries": entries}
            files = self.plan.run_files([name]) + self.domains([name])
        return json.dumps(content | {"cache": self.plan.with_inputs(files)}, default=str)

    def domains(self, studies: list[str], targets: bool = True) -> list[str]:
        tasks = [task for study in studies for task in self.plan.tasks.get(study, [])]
        own = [task.source for task in tasks] + [task.target for task in tasks if targets]
        return list(dict.fromkeys(dataset.path for dataset in own))

    def embedded_runs(self, study: str) -> list[str]:
        results = [r for r in self.plan.results.get(study, []) if "embed_at" in r.series.settings]
        return [result.series.files[name] for result in results for name in result.names]

    def _entry(self, study: str, result: Result) -> dict[str, Any]:
        task, method, series = result.task, result.choice.method, result.series
        full_length = result.choice.declared.defaults.get("steps", 0)
        place = {
            "study": study,
            "question": STUDIES[study].question or "",
            "panel": task.panel,
            "level": task.level,
            "source": task.source.name,
            "source_kind": task.source.kind,
            "target": task.target.name,
            "method": result.choice.name,
            "label": method.label,
            "role": method.role,
            "uses_source": method.uses_source,
            "labelled": task.target.labelled if series.kind.labels_target else 0,
            "shortened": not series.kind.labels_target and series.steps < full_length,
        }
        files: dict[str, list[str]] = {}
        for name in result.names:
            files.setdefault(series.files[name], []).append(name)
        return {
            "place": place,
            "files": files,
            "source": task.source.path,
            "target": task.target.path,
            "classes": task.target.classes,
            "pairs": series.classes.pairs,
            "records": _records(result),
            "embeds": "embed_at" in series.settings,
        }

    def _description(self) -> dict[str, Any]:
        config = self.config.model_dump(
            mode="json", by_alias=True, exclude_none=True, exclude=set(CATALOGUE)
        )
        datasets = []
        for name, dataset in self.plan.data.named.items():
            made = self.plan.steps[dataset.key].arguments
            origin, checksum = next(
                iter(made.get("files", {}).items()), (made.get("parent", ""), "")
            )
            settings = ", ".join(f"{key}={value}" for key, value in made["settings"].items())
            row = {"dataset": name, "from": Path(origin).name, "checksum": checksum}
            datasets.append(row | {"built_by": f"{made['function']}({settings})"})
        left_out = [
            f"{study}: {len(tasks)} tasks need "
            + ", ".join(dict.fromkeys(f for t in tasks for f in t.source.lacks + t.target.lacks))
            + "."
            for study, tasks in self.plan.left_out.items()
            if tasks
        ]
        return {"config": config, "datasets": datasets, "left_out": left_out}


def _records(result: Result) -> bool:
    """Whether the config itself asks the method for records, and not a study or the oracle."""
    entry = result.choice.entry
    settings = entry.settings | entry.settings_by_target.get(result.task.target.origin, {})
    return bool(result.choice.device and settings.get("record_every"))
