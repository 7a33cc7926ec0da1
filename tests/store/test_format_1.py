"""Runs in format 1, as release 0.1.0 wrote them, must open whole."""

import json

import h5py
import numpy as np

import shda
from shda.store import hdf5

METADATA = {
    "method": "ssan",
    "estimator": "shda.methods.ssan:SSAN",
    "settings": {"beta": 0.004},
    "target": "pixels",
    "device": "cpu",
    "precision": "float32",
    "files": {"target": "results/cache/domains/pixels-0123456789ab.h5", "runs": {}},
    "order": 2,
    "classes": ["a", "b"],
    "runs": {
        "0": {
            "source": "spectrum",
            "trial": 0,
            "accuracy": 50.0,
            "oracle_accuracy": 100.0,
            "seconds": 1.5,
        }
    },
    "versions": {"shda": "0.1.0"},
}
ARRAYS = {
    "truth": [0, 1, 0, 1],
    "predictions": [0, 1, 1, 1],
    "labelled": [True, True, False, False],
}


def test_a_run_of_the_first_release(tmp_path):
    path = tmp_path / "cache/runs/pixels/spectrum_order2/ssan-0123456789ab/trial_0.h5"
    path.parent.mkdir(parents=True)
    with h5py.File(path, "w", libver=("v110", "v110")) as file:
        file.attrs.update(format_version=1, kind=np.bytes_("runs"))
        file.create_dataset(
            "metadata", data=np.array([json.dumps(METADATA).encode()]), fletcher32=True
        )
        for name, values in ARRAYS.items():
            file.create_dataset(f"0/{name}", data=values, fletcher32=True)
    shared = ("target", "method", "device", "precision", "order", "estimator", "settings")
    expected = METADATA["runs"]["0"] | {key: METADATA[key] for key in shared} | {"file": str(path)}
    assert shda.load_results(tmp_path).to_dict("records") == [expected]
    assert {k: v.tolist() for k, v in hdf5.read_arrays(path, "runs", "0").items()} == ARRAYS
