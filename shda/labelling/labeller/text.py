"""Free text as vectors of length 1."""

from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.utils.extmath import randomized_svd

from shda.core.arrays import sample_rows, unit_rows
from shda.errors import InputError

WIDTH = 128
MOST_GRAMS = 20_000
MOST_TEXTS = 10_000


class Grams:
    """The leading directions of TF-IDF on pieces of words, which needs no download."""

    def __init__(self, texts: np.ndarray) -> None:
        texts = sample_rows(texts, MOST_TEXTS)
        counter = gram_counter(None)
        counts, words = count_words(texts)
        counts = counts @ counter.fit_transform(words)
        commonest = np.argsort(-(counts > 0).sum(axis=0), kind="stable")[:MOST_GRAMS]
        self.grams = counter.get_feature_names_out()[commonest].astype(str)
        self.tfidf = TfidfTransformer(sublinear_tf=True)
        weighted = self.tfidf.fit_transform(counts[:, commonest])
        width = min(WIDTH, *weighted.shape)
        _, values, axes = randomized_svd(weighted, width, n_iter=3, random_state=0)
        # Along the other axes rows differ only by rounding, on which a forest would still split.
        self.axes = axes[values > 1e-4 * values[0]].T

    def __call__(self, texts: np.ndarray) -> np.ndarray:
        counts, words = count_words(texts)
        counts = counts @ gram_counter(self.grams.tolist()).transform(words)
        return unit_rows(self.tfidf.transform(counts) @ self.axes)


def count_words(texts: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """Cutting up each distinct word once is many times faster than cutting up each text."""
    counter = CountVectorizer(token_pattern=r"\w+|[^\w\s]", dtype=np.float32)
    return sparse.csr_array(counter.fit_transform(texts)), counter.get_feature_names_out()


def gram_counter(grams: list[str] | None) -> CountVectorizer:
    return CountVectorizer(
        analyzer="char_wb", ngram_range=(2, 4), vocabulary=grams, dtype=np.float32
    )


class Sentences:
    """The embeddings of a sentence-transformers model. Only its name is stored."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, texts: np.ndarray) -> np.ndarray:
        return unit_rows(sentence_model(self.name).encode(texts.tolist(), show_progress_bar=False))


@cache
def sentence_model(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise InputError(
            'A text model needs sentence-transformers: in the clone, run pip install ".[text]".'
        ) from error
    try:
        return SentenceTransformer(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the text model {name!r}: {error}") from error
