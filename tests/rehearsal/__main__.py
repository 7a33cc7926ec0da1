"""Every task of paper.yaml and universal.yaml, on generated files, with few rows, steps and trials.

    python -m tests.rehearsal FOLDER [CORES]

The files come from a loopback server. The paper then runs again, through the authors' release.
Office-31's features are ready-made files, since extracting them needs a pretrained backbone.
"""

import os
import shutil
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import yaml

from shda.core.files import checksum
from shda.planning.config import read_yaml
from shda.registry import METHODS, UNIVERSAL_METHODS, VARIANTS
from tests.rehearsal import files
from tests.workflows import ROOT

CATALOGUE = read_yaml(ROOT / "config/datasets.yaml")
SHORT = {
    key: {"steps": 12}
    for key, method in (METHODS | UNIVERSAL_METHODS | VARIANTS).items()
    if method.neural
}
SHORT |= {key: {"steps": 40} for key in ("nnt", "ktf", "hocn", "hocn_without_source")}
SHORT |= {
    key: {"steps": 40, "discriminator_width": 32} for key in ("dann", "uan", "suan", "suan_w0_0")
}
SHORT |= {"shfa": {"n_rounds": 2}, "tnt": {"n_rounds": 5, "source_epochs": 3, "depth": 4}}
SHORT |= {"ddacl": {"n_rounds": 1}, "cdls": {"n_rounds": 2}}
FEW_ROWS = {
    "noise_count": {"rows": [3, 4, 5, 6, 7]},
    "noise_width": {"rows": 5},
    "ktf": {"rows": [3, 10], "record_every": 2, "shown_steps": [1, 14, 26, 40]},
}


def generate(folder, url):
    """Write the files, and return the catalogue's entries that must change for them."""
    served, datasets = {}, {}
    split = CATALOGUE["class_splits"]["office31"]
    for name, entry in CATALOGUE["datasets"].items():
        if "release" in entry:
            files.write_release(folder / "release/Datasets_Labels" / entry["release"], entry)
        if "ready" in entry:
            files.write_ready(folder / "ready" / entry["ready"], sum(split.values(), []))
        elif (file := entry.get("file")) and file not in served:
            files.write_download(folder / "served" / file, entry)
            kind = CATALOGUE["files"][file]["checksum"].partition(":")[0]
            served[file] = {
                "urls": [f"{url}/{file}"],
                "checksum": checksum(folder / "served" / file, kind),
            }
        if "pca" in entry:
            datasets[name] = entry | {"pca": 20}
    return {"files": served, "datasets": datasets}


def shortened(name, changes):
    config = read_yaml(ROOT / f"config/{name}.yaml") | changes | {"trials": 2, "noise_rows": 5}
    for key, settings in SHORT.items():
        entry = config["estimators"].get(key, {})
        by_target = entry.get("settings_by_target", {})
        by_target = {target: own | settings for target, own in by_target.items()}
        config["estimators"][key] = entry | {"settings": settings, "settings_by_target": by_target}
    for study in FEW_ROWS.keys() & config["studies"]:
        config["studies"][study] = config["studies"][study] | FEW_ROWS[study]
    return config


def rehearse(folder, cores, config):
    name, start = config["name"], time.perf_counter()
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    command = [
        sys.executable,
        "-m",
        "snakemake",
        f"--snakefile={ROOT / 'Snakefile'}",
        "--quiet=rules",
    ]
    command += [f"--cores={cores}", f"--configfile={name}.yaml"]
    environment = os.environ | {"SHDA_DATA": str(folder / "ready"), "no_proxy": "127.0.0.1"}
    for target in ("download", "all"):
        subprocess.run(
            [*command[:3], target, *command[3:]], cwd=folder, env=environment, check=True
        )
    runs = pd.read_csv(folder / "results" / name / "tables/runs.csv")
    assert runs.accuracy.notna().all()
    tasks = runs.drop_duplicates(["study", "panel", "level"])
    figures = list(folder.glob(f"results/{name}/figures/*.png"))
    return (
        f"{name}: {len(tasks)} tasks, {len(figures)} figures, {time.perf_counter() - start:.0f} s"
    )


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def main(folder, cores="all"):
    folder = Path(folder).resolve()
    for part in ("results", "release", "ready", "served"):
        shutil.rmtree(folder / part, ignore_errors=True)
        (folder / part).mkdir(parents=True)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Handler, directory=folder / "served")
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        changes = generate(folder, f"http://127.0.0.1:{server.server_port}")
        released = changes | {"name": "release", "release": "release"}
        configs = [("paper", changes), ("universal", changes), ("paper", released)]
        lines = [rehearse(folder, cores, shortened(*one)) for one in configs]
        server.shutdown()
    print(*lines, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
