"""Noise, splits, PCA, the authors' release and the HDF5 store."""

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import savemat
from sklearn.decomposition import PCA

import shda
from shda import InputError
from shda.core.arrays import unit_rows
from shda.core.files import checksum
from shda.data import noise, pca, subsets
from shda.data.domain import Domain
from shda.data.release import read_release
from shda.data.splits import class_order, draw_split, splits
from shda.planning.config import read_yaml
from shda.store import hdf5
from tests.problems import blobs
from tests.workflows import ROOT, fill_cache, tiny


def centroid_lengths(domain):
    X = unit_rows(domain.X)
    return np.array([np.linalg.norm(X[rows].mean(axis=0)) for rows in domain.rows_by_class()])


@pytest.mark.parametrize("classes", [6, 10])
def test_scaled_noise_has_the_norms_of_table_3(classes):
    domains = [noise.scaled([1] * classes, 300, np.random.default_rng(s), 0.6) for s in range(5)]
    factor = 0.6 * (classes + 1) / 2
    expected = {"mean_norm": factor * 300**0.5, "covariance_norm": factor * (300 * 301) ** 0.5 / 2}
    for name, value in expected.items():
        assert np.mean([domain.notes[name] for domain in domains]) == pytest.approx(value, rel=0.02)


def test_centroids_on_the_sphere_have_their_known_lengths():
    scales = 0.5 * np.arange(1, 4)
    scaled = noise.draw("scaled", 3, 400, 256, delta=0.5)
    np.testing.assert_allclose(centroid_lengths(scaled), (scales / (scales + 4.8)) ** 0.5, rtol=0.1)
    for name, length in [("gaussian", 0.5**0.5), ("uniform", 0.1), ("laplace", 0.1)]:
        lengths = centroid_lengths(noise.draw(name, 4, 100, 300))
        np.testing.assert_allclose(lengths, length, rtol=0.15)


def test_class_sizes_are_drawn_between_their_limits():
    counts = np.bincount(noise.draw("scaled", 10, [10, 40], 8, delta=1.0).y)
    assert 10 <= counts.min() < counts.max() <= 40


def test_injection_mixes_one_noise_into_the_sorted_source():
    real = Domain.from_labels(*blobs())
    clean, mixed, pure = (noise.inject(real, alpha, False) for alpha in (0, 0.2, 1))
    np.testing.assert_array_equal(clean.X[clean.y == 1], real.X[real.y == 1])
    np.testing.assert_allclose(mixed.X, 0.8 * clean.X + 0.2 * pure.X, atol=1e-6)


@given(st.integers(-30, 30), st.integers(0, 99))
def test_unit_rows_at_any_scale(exponent, seed):
    X = np.random.default_rng(seed).standard_normal((4, 7)).astype(np.float32)
    X[0] = 0
    rows = unit_rows(X * np.float32(10.0**exponent))
    np.testing.assert_allclose(rows[1:], X[1:] / np.linalg.norm(X[1:], axis=1)[:, None], atol=1e-6)
    assert not rows[0].any()


@given(st.lists(st.integers(4, 250), min_size=2, max_size=5), st.integers(0, 99))
def test_splits_label_each_class(counts, trial):
    y = np.repeat(np.arange(len(counts)), counts)
    assert set(np.bincount(y[draw_split(y, 3, trial).labelled])) == {3}
    shares = np.bincount(y[draw_split(y, 0.01, trial).labelled])
    assert shares.tolist() == [-(-count // 100) for count in counts]


@given(st.integers(4, 12))
def test_class_orders_are_distinct_derangements(n):
    orders = [class_order(n, number).tolist() for number in range(1, n + 1)]
    assert orders[0] == list(range(n))
    assert len(set(map(tuple, orders))) == n
    assert all(sorted(o) == orders[0] and (np.array(o) != orders[0]).all() for o in orders[1:])


def test_halves_are_disjoint_and_complete():
    domain = Domain.from_labels(np.arange(21.0)[:, None], np.arange(21) % 3)
    rows = np.concatenate([subsets.half(domain, which).X.ravel() for which in (0, 1)])
    assert sorted(rows) == list(range(21))


@pytest.mark.parametrize("exact_up_to", [3000, 10])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("shape", [(90, 60), (60, 90)])
def test_pca_equals_scikit_learns(shape, form, exact_up_to, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.poisson(0.5, shape) * 0.9 ** np.arange(shape[1])
    monkeypatch.setattr(pca, "EXACT_UP_TO", exact_up_to)
    monkeypatch.setattr(sparse.csr_array, "toarray", None)
    scores = pca.reduce(Domain(form(X), np.zeros(len(X)), ["a"]), 6).X
    np.testing.assert_allclose(abs(scores), abs(PCA(6).fit_transform(X)), atol=2e-3)


def cell(arrays):
    result = np.empty((1, len(arrays)), dtype=object)
    for index, array in enumerate(arrays):
        result[0, index] = array
    return result


def test_the_authors_release_gives_its_own_rows_and_splits(here):
    (X, y), (X_source, y_source) = blobs([6] * 8), blobs([4] * 8, width=9)
    X[np.flatnonzero(y == y[0])[1]] = X[0]
    labelled = [draw_split(y, 2, 100 + trial).labelled for trial in range(10)]
    folder = here / "release/Datasets_Labels/T2IClassification"
    folder.mkdir(parents=True)
    orders = cell([y_source[:, None] + 1.0, (y_source[:, None] + 1) % 8 + 1.0])
    savemat(
        folder / "Source_Nustag_Neural.mat", {"source_features": X_source, "source_labels": orders}
    )
    variables = {}
    for part, masks in [("training", labelled), ("testing", [~mask for mask in labelled])]:
        variables[f"{part}_features"] = cell([X[mask] for mask in masks])
        variables[f"{part}_labels"] = cell([y[mask, None] + 1.0 for mask in masks])
    savemat(folder / "Target_Imgnet_Decaf.mat", variables)

    np.testing.assert_array_equal(read_release(folder / "Source_Nustag_Neural.mat").y, y_source)
    target = read_release(folder / "Target_Imgnet_Decaf.mat")
    assert len(target.y) == len(y)
    for mask, split in zip(labelled, splits(target, 3, [], True).values(), strict=True):
        ours = target.X[split.rows[split.labelled]]
        np.testing.assert_allclose(np.sort(ours, axis=0), np.sort(X[mask], axis=0), rtol=1e-6)

    studies = {"comparison": {"tasks": [["nuswide_text", "imagenet_decaf6"]]}}
    config = tiny(["cdls"], release="release", studies=studies)
    entry = read_yaml(ROOT / "config/datasets.yaml")["datasets"]["imagenet_decaf6"]
    for asked, count in [({}, 2), ({"labelled": 3}, 3)]:
        [path] = fill_cache(config | {"datasets": {"imagenet_decaf6": entry | asked}}).run_files()
        assert hdf5.read_arrays(path, "runs", "0")["labelled"].sum() == 8 * count
    assert shda.load_results().accuracy.min() > 85


def test_the_paper_configs_reuters_path_on_a_stand_in_file(here, monkeypatch):
    rng = np.random.default_rng(0)
    with (here / "Index_SP-SP").open("w") as file:
        for c in rng.permutation(np.arange(6 * 520) % 6):
            words = np.unique([c + 1, *rng.integers(7, 60, size=5)])
            print(f"C{c}", *(f"{word}:{rng.uniform(1, 2):.3f}" for word in words), file=file)
    monkeypatch.setenv("SHDA_DATA", str(here))
    entry = read_yaml(ROOT / "config/datasets.yaml")["datasets"]["reuters_sp_all"]
    config = tiny(
        ["svmt"],
        files={"Index_SP-SP": {"urls": [], "checksum": checksum(here / "Index_SP-SP", "git-blob")}},
        datasets={"reuters_sp_all": entry | {"pca": 8}},
        studies={"comparison": {"tasks": [["noise", "reuters_sp"]]}},
    )
    [path] = fill_cache(config).run_files()
    run = hdf5.read_arrays(path, "runs", "0")
    assert np.bincount(run["truth"][run["labelled"]]).tolist() == [5] * 6
    assert np.bincount(run["truth"][~run["labelled"]]).tolist() == [500] * 6


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_domain_comes_back_whole(tmp_path, form):
    hdf5.write_domain(
        tmp_path / "d.h5", Domain(form(np.eye(3)), np.arange(3), ["猫", "NA", "007"]), {}
    )
    domain = hdf5.read_domain(tmp_path / "d.h5")
    assert domain.classes == ["猫", "NA", "007"]
    np.testing.assert_array_equal(sparse.csr_array(domain.X).toarray(), np.eye(3))


def test_a_newer_format_is_refused_by_name(tmp_path):
    hdf5.write(tmp_path / "trial_0.h5", "runs", {}, {})
    with h5py.File(tmp_path / "trial_0.h5", "r+") as file:
        file.attrs["format_version"] = hdf5.FORMAT_VERSION + 1
    with pytest.raises(InputError, match="trial_0.h5 has format version 2"):
        shda.load_results(tmp_path)


def test_a_flipped_byte_is_noticed_or_harmless(tmp_path):
    path, domain = tmp_path / "d.h5", Domain.from_labels(*blobs())
    hdf5.write_domain(path, domain, {})
    whole, noticed = path.read_bytes(), 0
    for place in range(0, len(whole), 61):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            read = hdf5.read_domain(path)
        except InputError as error:
            assert "d.h5 is damaged" in str(error)
            noticed += 1
        else:
            assert (read.X == domain.X).all() and (read.y == domain.y).all()
            assert read.classes == domain.classes
    assert noticed > 50
