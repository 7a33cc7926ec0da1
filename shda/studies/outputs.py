"""The tables, figures and report of a config, as jobs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from shda.core.files import RESULTS, atomic_path
from shda.studies.figures import FIGURES, STAND_INS
from shda.studies.jobs import Job
from shda.studies.plan import Plan, Result
from shda.studies.tasks import STUDIES

TEMPLATE = Path(__file__).parents[1] / "analysis/report.html.jinja"
REPORTED_TABLES = [
    *("observations", "equivalence", "comparisons", "spearman", "summary", "table3"),
    *("uda_means", "uda_comparisons", "uda_w0_means", "uda_w0_comparisons", "uda_bound"),
]


class Outputs:
    """``jobs`` has a job for each table, figure and the report, by name."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.config = plan, plan.config
        self.folder = f"{RESULTS}/{self.config['name']}"
        self.jobs: dict[str, Job] = {}
        self.tables: dict[str, str] = {}
        self.figures: dict[str, str] = {}
        self.captions: dict[str, str] = {}
        for study in plan.results:
            self._from_runs(f"runs_{study}", "results:runs_table", study)
        self._table("runs", "studies.tables:concatenate", list(self.tables))
        self._add_study_tables()
        self._add_verdicts()
        self._add_universal_tables()
        self._add_figures()
        self._add_report()

    def description(self, name: str) -> str:
        return f"{self.folder}/.jobs/{name}.json"

    def write_descriptions(self) -> None:
        """Rewrite the descriptions that changed, and only those.

        A description names its job's code, settings and inputs, and is itself an input. So file
        times alone tell Snakemake what is stale, even after its metadata is deleted.
        """
        for name, job in self.jobs.items():
            path, text = Path(self.description(name)), job.to_json()
            if not path.exists() or path.read_text() != text:
                with atomic_path(path) as partial:
                    partial.write_text(text)

    def _add(
        self, name: str, action: str, function: str, tables: Any, files: list[str], arguments: Any
    ) -> None:
        paths = [self.tables[table] for table in tables]
        call = {"function": f"shda.{function}", "arguments": arguments}
        call["tables"] = (
            dict(zip(tables, paths, strict=True)) if isinstance(tables, dict) else paths
        )
        self.jobs[name] = Job(
            f"shda.studies.publish:{action}", call, paths + files, [call["function"]]
        )

    def _table(
        self, name: str, function: str, tables: Any = (), files: Any = (), **arguments: Any
    ) -> None:
        """Add a table, if the tables that it is made from exist."""
        if all(table in self.tables for table in tables):
            self._add(name, "table", function, tables, list(files), arguments)
            self.tables[name] = f"{self.folder}/tables/{name}.csv"

    def _from_runs(
        self,
        name: str,
        function: str,
        study: str,
        keep: Callable[[Result], bool] = lambda result: True,
        **arguments: Any,
    ) -> None:
        results = filter(keep, self.plan.results.get(study, []))
        if entries := [_entry(study, result) for result in results]:
            files = dict.fromkeys(path for entry in entries for path in entry["files"].values())
            self._table(name, f"studies.{function}", (), files, entries=entries, **arguments)

    def _add_study_tables(self) -> None:
        studies, tasks = self.config["studies"], self.plan.tasks
        if "permutation" in tasks:
            last = {task.target.classes: int(task.level) for task in tasks["permutation"]}
            self._table("orders", "studies.tables:orders", counts=list(last.items()))
        if "noise_scale" in tasks:
            domains = list(dict.fromkeys(task.source.path for task in tasks["noise_scale"]))
            self._table("table3", "studies.tables:noise_norms", (), domains, domains=domains)
        if "ktf" in tasks:
            self._from_runs("traces", "tables:traces", "ktf", every=studies["ktf"]["record_every"])
            self._table("spearman", "analysis.correlation:spearman", ["traces"])
        for name in ("embeddings", "alignment"):
            self._from_runs(
                name, f"tables:{name}", "ktf", lambda r: "embed_at" in r.series.settings
            )

    def _add_verdicts(self) -> None:
        runs = [f"runs_{study}" for study in self.plan.results if study in STUDIES]
        if not runs:
            return
        alpha, verdicts = self.config["alpha"], "analysis.verdicts"
        self._table("shda_runs", "studies.tables:concatenate", runs)
        self._table("summary", f"{verdicts}:summary", ["shda_runs"])
        self._table("comparisons", f"{verdicts}:comparisons", ["shda_runs"], alpha=alpha)
        self._table(
            "equivalence",
            f"{verdicts}:equivalence",
            ["shda_runs"],
            alpha=alpha,
            margin=self.config["margin"],
        )
        evidence = [t for t in ("equivalence", "comparisons", "spearman") if t in self.tables]
        self._table("observations", "analysis.observations:observations", dict.fromkeys(evidence))

    def _add_universal_tables(self) -> None:
        for name, runs in [("uda", "runs_uda_tasks"), ("uda_w0", "runs_uda_w0")]:
            self._table(f"{name}_means", "analysis.universal:means", [runs])
            self._table(
                f"{name}_comparisons",
                "analysis.universal:comparisons",
                [runs],
                alpha=self.config["alpha"],
            )
        studies = self.config["studies"]
        if sweeps := {
            s: studies[s]["sizes"] for s in ("uda_target_size", "uda_overlap") if s in studies
        }:
            self._table("uda_bound", "analysis.universal:bound", sweeps=sweeps)

        methods = {result.choice.name for result in self.plan.results.get("uda_analysis", [])}
        if "source_only" in methods and len(methods) > 1:
            self._from_runs("uda_recalls", "universal_tables:recalls", "uda_analysis")
        if "suan" in methods:
            self._from_runs("uda_thresholds", "universal_tables:thresholds", "uda_analysis")
        for name in ("embeddings", "weights"):
            self._from_runs(
                f"uda_{name}",
                f"universal_tables:{name}",
                "uda_analysis",
                lambda result: result.choice.name in ("uan", "suan"),
            )

    def _add_figures(self) -> None:
        for name, figure in FIGURES.items():
            if tables := [table for table in figure.tables if table in self.tables]:
                self._add(name, "figure", f"plots.{figure.function}", tables, [], figure.arguments)
                self.figures[name] = f"{self.folder}/figures/{name}.png"
                self.captions[name] = figure.caption
                if name in STAND_INS and self.config["studies"]["uda_analysis"]["stands_in"]:
                    task = self.plan.tasks["uda_analysis"][0].panel
                    self.captions[name] += f" {task} stands in for the paper's {STAND_INS[name]}."

    def _add_report(self) -> None:
        tables = {name: self.tables[name] for name in REPORTED_TABLES if name in self.tables}
        files = self.plan.run_files()
        catalogue = ("files", "datasets", "class_splits")
        arguments = {
            "config": {key: value for key, value in self.config.items() if key not in catalogue},
            "tables": tables,
            "figures": [[name, self.captions[name], png] for name, png in self.figures.items()],
            "files": files,
            "datasets": self.plan.data.provenance(),
        }
        inputs = [*tables.values(), *self.figures.values(), *files, str(TEMPLATE)]
        self.jobs["report"] = Job(
            "shda.studies.publish:report", arguments, inputs, ["shda.analysis.report"]
        )


def _entry(study: str, result: Result) -> dict[str, Any]:
    task, choice = result.task, result.choice
    place = {
        "study": study,
        "panel": task.panel,
        "level": task.level,
        "source": task.source.name,
        "target": task.target.name,
        "method": choice.name,
        "label": choice.label,
        "role": choice.method.role,
        "uses_source": choice.method.uses_source,
    }
    return {"place": place, "files": {name: result.series.files[name] for name in result.names}}
