"""scikit-learn's handwritten digits, in several feature spaces. The demo runs on them."""

import numpy as np
from sklearn.datasets import load_digits

from shda.data.domain import Domain


def digits(view: str) -> Domain:
    """Return the 1,797 images as ``pixels`` (64), ``profiles`` (16) or ``spectrum`` (40).

    Profiles are the sums of each row and column, and the spectrum holds Fourier magnitudes.
    ``faded`` is ``pixels`` with less contrast and some blur: a shifted domain of the same width.
    """
    data = load_digits()
    images = data.images
    views = {
        "pixels": images,
        "profiles": np.hstack([images.sum(axis=1), images.sum(axis=2)]),
        "spectrum": np.abs(np.fft.rfft2(images)),
        "faded": 2 + 0.6 * images + 0.15 * np.roll(images, 1, axis=2),
    }
    return Domain.from_labels(views[view].reshape(len(images), -1).astype(np.float32), data.target)
