import shutil
import sys
from importlib.util import find_spec
from os import environ
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn
from torch.utils.data import TensorDataset

from shda.data.image_files import files_read, list_images
from shda.data.images import ImageFolder, extract_features, load_backbone
from shda.errors import InputError
from shda.universal import SUAN, UAN, SourceOnly

COLOURS = {"blue": (0, 0, 255), "green": (0, 255, 0), "red": (255, 0, 0)}


def paint(root, count=3):
    rng = np.random.default_rng(0)
    for name, colour in COLOURS.items():
        (root / name).mkdir(parents=True)
        for i in range(count):
            pixels = 0.8 * np.array(colour) + rng.uniform(0, 50, (20, 30, 3))
            Image.fromarray(pixels.astype(np.uint8)).save(root / name / f"{i}.PNG")
    return root


def tiny_backbone():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        layers = nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.AdaptiveAvgPool2d(1)
    backbone = nn.Sequential(*layers)
    backbone.pretrained_cfg = {"input_size": (3, 14, 14)}
    return backbone


def test_a_nested_zip_with_stray_files_equals_the_plain_folder(tmp_path):
    plain = extract_features(paint(tmp_path / "plain"), tiny_backbone())
    root = paint(tmp_path / "packed" / "a" / "images")
    for stray in [
        ".DS_Store",
        "red/._0.PNG",
        "red/notes.txt",
        "logo.png",
        "../../__MACOSX/x/1.png",
    ]:
        (root / stray).parent.mkdir(parents=True, exist_ok=True)
        (root / stray).write_text("not an image")
    archive = shutil.make_archive(tmp_path / "packed", "zip", tmp_path / "packed")
    packed = extract_features(archive, tiny_backbone())
    assert packed.classes == plain.classes == ["blue", "green", "red"]
    assert packed.y.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert packed.X.shape == (9, 8)
    np.testing.assert_array_equal(packed.X, plain.X)


def test_several_domains_are_never_merged(tmp_path):
    paint(tmp_path / "office" / "art" / "images", count=1)
    paint(tmp_path / "office" / "clipart" / "images", count=2)
    with pytest.raises(InputError, match="office/art/images"):
        ImageFolder(tmp_path)
    assert len(ImageFolder(tmp_path, "art")) == 3
    chosen = ImageFolder(tmp_path, "clipart", classes=["red", "blue"])
    assert [Path(file).parent.name for file in chosen.files] == ["red", "red", "blue", "blue"]
    assert chosen.y.tolist() == [0, 0, 1, 1]


def test_bad_input_is_named(tmp_path):
    with pytest.raises(InputError, match="no images in class folders"):
        ImageFolder(tmp_path)
    with pytest.raises(InputError, match="absent.zip is neither"):
        extract_features(tmp_path / "absent.zip")
    with pytest.raises(InputError, match="pink"):
        ImageFolder(paint(tmp_path), classes=["red", "pink"])
    broken = tmp_path / "green" / "1.PNG"
    broken.write_bytes(broken.read_bytes()[:200])
    with pytest.raises(InputError, match="green/1.PNG"):
        extract_features(tmp_path, tiny_backbone())


def test_a_missing_timm_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    with pytest.raises(InputError, match=r"pip install timm"):
        load_backbone()


def test_preprocessing_is_a_normalised_centre_crop(tmp_path):
    (tmp_path / "ramp").mkdir()
    Image.fromarray(np.tile(np.arange(256, dtype=np.uint8), (256, 1))).save(tmp_path / "ramp/0.png")
    images = ImageFolder(tmp_path)
    assert images[0].shape == (3, 224, 224)
    np.testing.assert_allclose(
        images[0][0, 0], (np.arange(16, 240) / 255 - 0.485) / 0.229, atol=1e-6
    )
    rows = [images.augmented()[0][0, 0] for _ in range(30)]
    assert {bool(row[0] < row[-1]) for row in rows} == {True, False}
    assert len({float(row.min()) for row in rows}) > 5
    assert not images.augment


@pytest.mark.parametrize("method", [SUAN, UAN])
def test_fine_tuning_trains_a_copy_of_the_backbone(tmp_path, method):
    backbone = tiny_backbone()
    images = ImageFolder(paint(tmp_path), backbone=backbone)
    state = torch.get_rng_state()
    models = [
        method(backbone=backbone, steps=40, batch_size=6, discriminator_width=8, random_state=0)
        for _ in range(2)
    ]
    for model in models:
        model.fit(images, X_source=images, y_source=images.y)
    np.testing.assert_array_equal(model.predict_known(images), images.y)
    np.testing.assert_array_equal(*(model.transform(images) for model in models))
    assert not torch.equal(model.backbone_[0].weight, backbone[0].weight)
    assert not model.backbone_[1].running_mean.any()
    assert torch.equal(state, torch.get_rng_state())


def test_the_labels_inside_a_dataset_are_not_read():
    images, y = torch.eye(4).view(4, 1, 2, 2), torch.tensor([0, 0, 1, 1])
    model = SourceOnly(backbone=nn.Flatten(), steps=5, random_state=0)
    scores = [
        model.fit(data, X_source=data, y_source=y).score_samples(data)
        for data in (TensorDataset(images, y), TensorDataset(images, 1 - y))
    ]
    np.testing.assert_array_equal(*scores)
    with pytest.raises(InputError, match="must be a torch dataset"):
        model.predict(np.eye(4))
    with pytest.raises(InputError, match="give a backbone"):
        SourceOnly().fit(TensorDataset(images), X_source=np.eye(4), y_source=y)


@pytest.mark.slow
@pytest.mark.skipif(find_spec("timm") is None, reason="timm is not installed")
def test_pretrained_weights_extract_and_fine_tune(real_data):
    sample = Path(environ["SHDA_DATA"]) / "office31_images_sample.zip"
    classes, backbone = ["bike", "keyboard", "mug"], load_backbone("resnet18.a1_in1k")
    dslr, webcam = (
        extract_features(sample, backbone, "cpu", f, classes) for f in ("dslr", "webcam")
    )
    frozen = SourceOnly(steps=50, random_state=0).fit(webcam.X, X_source=dslr.X, y_source=dslr.y)
    assert (frozen.predict_known(webcam.X) == webcam.y).mean() > 0.9
    source, target = (ImageFolder(sample, f, classes, backbone) for f in ("dslr", "webcam"))
    tuned = SUAN(backbone=backbone, steps=12, batch_size=4, random_state=0)
    tuned.fit(target, X_source=source, y_source=source.y)
    assert (tuned.predict_known(target) == target.y).mean() > 0.9
    assert not torch.equal(tuned.backbone_.conv1.weight, backbone.conv1.weight)


@pytest.mark.parametrize(
    ("suffix", "pixel"),
    [("png", np.uint16(13107)), ("tif", np.uint16(13107)), ("tif", np.float32(0.2))],
)
def test_deep_images_are_scaled(tmp_path, suffix, pixel):
    Image.fromarray(np.full((8, 8), pixel)).save(tmp_path / f"0.{suffix}")
    np.testing.assert_allclose(ImageFolder(tmp_path)[0][0], (0.2 - 0.485) / 0.229, atol=1e-5)
    Image.fromarray(np.full((8, 8), np.float32(900))).save(tmp_path / "1.tif")
    with pytest.raises(InputError, match="1.tif.*between 0 and 1"):
        ImageFolder(tmp_path)[1]


def test_flat_folders_and_lists(tmp_path):
    whole = extract_features(paint(tmp_path / "my images", count=1), tiny_backbone())
    flat = extract_features(tmp_path / "my images" / "red", tiny_backbone())
    assert (flat.classes, flat.y.tolist()) == ([], [-1])
    lines = [f"my images/{name}/0.PNG {c}" for name, c in zip(COLOURS, (2, 9, 10), strict=True)]
    (path := tmp_path / "list.txt").write_text("\r\n".join(lines[::-1]))
    listed = extract_features(path, tiny_backbone())
    assert (listed.classes, listed.y.tolist()) == (["2", "9", "10"], [0, 1, 2])
    np.testing.assert_array_equal(listed.X, whole.X)
    assert files_read(path)[:2] == [path, tmp_path / "my images/blue/0.PNG"]
    path.write_text("absent.png 1")
    with pytest.raises(InputError, match="Line 1 names .*absent.png"):
        ImageFolder(path)


def test_linked_folders_are_listed_and_unlabelled_is_no_class(tmp_path):
    paint(tmp_path / "real", count=1)
    (root := tmp_path / "linked").mkdir()
    for name, target in [("a", "red"), ("b", "blue"), ("Unlabeled", "green")]:
        (root / name).symlink_to(tmp_path / "real" / target)
    assert files_read(root) == [root / "a/0.PNG", root / "b/0.PNG"]
    assert list_images(root, loose=True)[""] == ["Unlabeled/0.PNG"]
