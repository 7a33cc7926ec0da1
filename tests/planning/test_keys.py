"""A key covers what computes a result, and nothing else."""

import shutil

import numpy as np
import pytest
from PIL import Image

from shda import InputError
from shda.planning import keys, source
from shda.planning.plan import Plan
from shda.registry import METHODS, UNIVERSAL_METHODS
from tests.problems import blobs
from tests.workflows import DATASETS, ROOT, UNIVERSAL, comparison, fill_cache, tiny

NETWORKS = {key for key, method in METHODS.items() if method.neural}
UNIVERSAL_NETWORKS = {key for key, method in UNIVERSAL_METHODS.items() if method.neural}
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in (ROOT / "shda").rglob("*.py")
]
TABLE = {"file": "t.csv", "shape": [99, 5, 10]}
CONFIG = tiny(
    METHODS,
    files={"t.csv": {"urls": ["http://127.0.0.1:9/t"], "checksum": "sha256:" + 64 * "0"}},
    **UNIVERSAL
    | {
        "datasets": UNIVERSAL["datasets"]
        | {"table": TABLE, "reduced": {"from": "source", "pca": 4}}
    },
)
CONFIG["studies"] = UNIVERSAL["studies"] | comparison(
    "source>target", "noise>target", "reduced>target", "table>target", "amazon_surf>target"
)


def runs():
    """Each run's file, with its method and source."""
    return {
        result.series.files["0"]: (
            result.choice.name,
            result.series.source and result.task.source.name,
        )
        for results in Plan(CONFIG).results.values()
        for result in results
    }


def everything(method, source):
    return True


def of(*methods):
    return lambda method, source: method in methods


def on(prefix):
    return lambda method, source: str(source).startswith(prefix)


def within(*packages):
    return [name for name in MODULES if name.removeprefix("shda.").startswith(packages)]


CODE, COMMENT = b"\nEDITED = True\n", b'\n# A comment.\n"""And a docstring."""\n'
EDITS = {
    "a comment in every module": (MODULES, COMMENT, of()),
    "plumbing": (
        within("errors", "registry", "core.files", "core.progress", "store", "cli"),
        CODE,
        of(),
    ),
    "downloads": (
        within("data.download", "jobs.gpu", "jobs.start", "jobs.train", "jobs.prepare"),
        CODE,
        of(),
    ),
    "metrics and plots": (
        within("analysis", "plots", "labelling", "studies", "planning"),
        CODE,
        of(),
    ),
    "readers of other formats": (
        ["shda.data.formats", *within("data.formats.xlsx", "data.formats.parquet", "data.images")],
        CODE,
        of(),
    ),
    "the CSV reader": (within("data.formats.delimited"), CODE, on("table")),
    "the MATLAB reader": (within("data.formats.matlab"), CODE, on("amazon")),
    "a noise family": (within("data.noise"), CODE, on("gaussian")),
    "PCA": (within("data.pca"), CODE, on("reduced")),
    "a method's solver": (within("methods.shfa.mixture"), CODE, of("shfa")),
    "the full-batch loop": (within("training.loop"), CODE, of(*NETWORKS)),
    "the minibatch loop": (within("universal.loop"), CODE, of(*UNIVERSAL_NETWORKS)),
    "hiding labels": (["shda.jobs.protocol"], CODE, of(*METHODS)),
    "pairing classes": (within("jobs.pairing"), CODE, everything),
} | {key: ([method.module], CODE, of(key)) for key, method in (METHODS | UNIVERSAL_METHODS).items()}


def test_what_an_edit_retrains(here, monkeypatch):
    before, text = runs(), source.text
    for name, (modules, addition, expected) in EDITS.items():
        assert modules, name
        edited = {module: text(module) + addition for module in modules}
        monkeypatch.setattr(source, "text", lambda m, edited=edited: edited.get(m) or text(m))
        keys.code_digest.cache_clear()
        try:
            redone = {run for path, run in runs().items() if path not in before}
        finally:
            keys.code_digest.cache_clear()
        assert redone == {run for run in before.values() if expected(*run)}, name


def test_renaming_a_dataset_keeps_its_runs(here):
    stored = fill_cache(tiny()).run_files()
    renamed = {"into": DATASETS["target"] | {"label": "Into"}, "from": DATASETS["source"]}
    assert Plan(tiny(datasets=renamed, studies=comparison("from>into"))).run_files() == stored


@pytest.mark.parametrize(
    ("settings", "same"),
    [
        ({"beta": 0.001, "steps": 300, "precision": "auto", "embed_at": []}, {}),
        ({"beta": "1e-4"}, {"beta": 0.0001}),
        ({"beta": 1}, {"beta": 1.0}),
    ],
)
def test_equal_settings_name_the_same_run(here, settings, same):
    def files(given):
        return Plan(tiny(["stn"], estimators={"stn": {"settings": given}})).run_files()

    assert files(settings) == files(same) != files({"beta": 0.5})


def test_a_datasets_default_may_be_spelt_out(here):
    np.savez("own.npz", X=blobs()[0], y=blobs()[1])

    def files(**entry):
        datasets = {"own": {"path": "own.npz"} | entry}
        return Plan(tiny(datasets=datasets, studies=comparison("noise>own"))).run_files()

    assert files() == files(format="npz", labelled=3, shuffle=False, id_columns=[])


METHOD = """
from mine.helper import K

class Own:
    def __init__(self, rate=0.5):
        self.rate = rate
"""


def test_a_users_key_covers_their_package_and_the_files_that_they_declare(own_module, here):
    def files(**settings):
        entry = {"class": "mine.own:Own", "reads": ["weights.txt"], "settings": settings}
        return tuple(Plan(tiny(["own"], estimators={"own": entry})).run_files())

    (here / "weights.txt").write_text("1")
    for name, text in {"__init__": "", "helper": "K = 1", "own": METHOD, "unused": ""}.items():
        own_module(f"mine/{name}", text)
    seen = {files(), files(rate=0.5)}
    own_module("mine/unused", "K = 2")
    own_module("mine/helper", "K = 1  # one")
    assert seen == {files()}
    for name in ("__init__", "helper"):
        own_module(f"mine/{name}", "K = 2")
        seen.add(files())
    (here / "weights.txt").write_text("2")
    assert len(seen | {files()}) == 4


def test_a_job_refuses_code_that_changed_since_planning(own_module, here):
    own_module("lone", "K = 1")
    keys.code_digest("lone:K")
    (here / "lone.py").write_text("K = 1  # one")
    keys.check_unchanged("lone:K")
    (here / "lone.py").write_text("K = 2")
    with pytest.raises(InputError, match="Start the workflow again"):
        keys.check_unchanged("lone:K")


def test_an_image_folder_is_known_by_its_bytes_and_those_of_linked_classes(here):
    def files(path="images"):
        datasets = {"own": {"path": path, "images": {}, "shape": [2, 8, 2]}}
        return Plan(tiny(datasets=datasets, studies=comparison("noise>own"))).run_files()

    for folder in ("images/a", "elsewhere"):
        (here / folder).mkdir(parents=True)
        Image.new("RGB", (4, 4), "red").save(here / folder / "1.bmp")
    (here / "images/b").symlink_to(here / "elsewhere")
    before = files()
    shutil.copytree("images", "copy", copy_function=shutil.copyfile)
    assert files("copy") == before
    Image.new("RGB", (4, 4), "blue").save(here / "elsewhere/1.bmp")
    assert files() != before
