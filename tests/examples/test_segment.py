"""examples/segment.py against the same steps in PyTorch."""

import shutil

import numpy as np
import pytest
from examples_support import output, read, run
from PIL import Image

torch = pytest.importorskip("torch")

IGNORE = 255
PHOTOS = "photos/kodim19.png", "photos/clic_b939ac34.png"


def make_folders(data, folder, classes, dtype):
    """The model is a random convolution of each photo. One nearly the same gives the truth."""
    folders = [folder / name for name in ("logits", "photos", "truth", "out")]
    logits, photos, truths, _ = folders
    for each in folders[:3]:
        each.mkdir()
    torch.manual_seed(1)
    weights = torch.randn(classes, 3, 8, 8)
    for path in (data / name for name in PHOTOS):
        shutil.copy(path, photos)
        photo = torch.tensor(read(path)[..., :3]).permute(2, 0, 1) / 255 - 0.5
        found, true = (
            torch.conv2d(photo, each, stride=8)
            for each in (weights, weights + 0.3 * torch.randn_like(weights))
        )
        np.save(logits / path.stem, found.numpy().astype(dtype))
        truth = enlarged(true, photo.shape[1:]).argmax(0).byte().numpy()
        truth[::7] = IGNORE
        picture = Image.fromarray(truth)
        picture.putpalette(np.random.default_rng(1).bytes(768))  # as in Pascal VOC
        picture.save(truths / f"{path.stem}.png")
    return folders


def enlarged(logits, size):
    return torch.nn.functional.interpolate(logits[None].float(), size, mode="bilinear")[0]


@pytest.mark.parametrize(("classes", "dtype", "tie"), [(21, "f4", 1e-5), (150, "f2", 1e-3)])
def test_labels_overlays_and_scores(data, tmp_path, device, classes, dtype, tie):
    logits, photos, truths, out = folders = make_folders(data, tmp_path, classes, dtype)
    printed = output("segment.py", *folders, PIXFUSE_DEVICE=device)

    confusion = torch.zeros(classes, classes, dtype=torch.int64)
    for path in photos.iterdir():
        photo, labels = read(path)[..., :3], torch.tensor(read(out / f"{path.stem}.npy")).long()
        scores = enlarged(torch.tensor(read(logits / f"{path.stem}.npy")), photo.shape[:2])
        best, expected = scores.max(0)
        # Rounding may settle a near tie the other way, but no more than that.
        assert labels.shape == expected.shape
        assert (labels != expected).float().mean() < 10 * tie
        assert (best - scores.gather(0, labels[None])[0]).max() <= tie * scores.abs().max()

        colours = 2 * read(out / f"{path.stem}.png").astype(int) - photo
        means = [colours[labels == number].mean(0) for number in labels.unique()]
        assert len(np.unique(np.rint(means), axis=0)) == len(means) > 10
        assert all(
            np.ptp(colours[labels == number], axis=0).max() <= 2 for number in labels.unique()
        )

        truth = torch.tensor(read(truths / f"{path.stem}.png")).long()
        pairs = (truth * classes + labels)[truth != IGNORE]
        confusion += pairs.bincount(minlength=classes**2).view(classes, classes)

    assert np.loadtxt(out / "confusion.csv", int, delimiter=",").tolist() == confusion.tolist()
    iou = confusion.diag() / (confusion.sum(0) + confusion.sum(1) - confusion.diag())
    figures = [float(line.split()[-1]) for line in printed.splitlines()]
    assert figures == pytest.approx([*iou[~iou.isnan()].tolist(), iou.nanmean().item()], abs=2e-6)
    assert 0.1 < figures[-1] < 0.9


def test_another_label_can_be_ignored_and_holes_are_not_scored(data, tmp_path):
    logits, _, truths, out = folders = make_folders(data, tmp_path, 21, "f4")
    for path in logits.iterdir():
        np.save(path, np.where(np.indices(read(path).shape)[1] < 9, np.nan, read(path)))
    output("segment.py", *folders, "--ignore", 3)
    scored = 0
    for path in truths.iterdir():
        labels, truth = read(out / f"{path.stem}.npy"), read(path)
        assert (labels[:60] == -1).all()
        scored += ((labels >= 0) & (truth != 3) & (truth < 21)).sum()
    confusion = np.loadtxt(out / "confusion.csv", int, delimiter=",")
    assert (confusion.sum(), confusion[3].sum()) == (scored, 0)


def test_logits_with_no_photo_are_named(data, tmp_path):
    _, photos, *_ = folders = make_folders(data, tmp_path, 21, "f4")
    (photos / "kodim19.png").unlink()
    done = run("segment.py", *folders)
    assert done.returncode == 2
    assert "kodim19" in done.stderr
