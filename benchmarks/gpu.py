"""Seconds per trial on a GPU at 958 × 800 → 1,123 × 4,096, with the trials stacked.

python -m benchmarks.gpu
"""

import time

import shda
from benchmarks import synthetic

# The runs in a stack, and the target for an H100 in seconds.
CASES = {"STN": (10, 0.10), "JMEA": (10, 0.12), "SSAN": (10, 0.25), "KTF": (100, 0.04)}

if __name__ == "__main__":
    for name, (trials, target) in CASES.items():
        runs = synthetic.runs((958, 256 if name == "KTF" else 800), (1123, 4096), 10, trials)
        estimator = getattr(shda, name)
        shda.fit_many(estimator(device="cuda", steps=5), runs)
        start = time.perf_counter()
        shda.fit_many(estimator(device="cuda"), runs)
        print(f"{name}: {(time.perf_counter() - start) / trials:.3f} s (target {target})")
