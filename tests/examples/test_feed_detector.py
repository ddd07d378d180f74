"""examples/feed_detector.py against the same job in OpenCV and NumPy."""

import json
import runpy
import shutil

import cv2
import numpy as np
import pytest
from examples_support import BUILD, ROOT, output, read


def to_nv12(rgb):
    """In limited BT.709."""
    luma = rgb @ [0.2126, 0.7152, 0.0722]
    chroma = (rgb[..., [2, 0]] - luma[..., None]) / [1.8556, 1.5748]
    uv = 128 + chroma[::2, ::2] * 224 / 255
    return np.vstack([16 + luma * 219 / 255, uv.reshape(len(uv), -1)]).round().astype("u1")


def from_nv12(surface):
    y, uv = np.split(surface.astype("f8"), [len(surface) * 2 // 3])
    luma = (y - 16) * 255 / 219
    u, v = ((uv[:, i::2].repeat(2, 0).repeat(2, 1) - 128) * 255 / 224 for i in (0, 1))
    red, blue = luma + 1.5748 * v, luma + 1.8556 * u
    green = (luma - 0.2126 * red - 0.0722 * blue) / 0.7152
    return np.dstack([red, green, blue]).round().clip(0, 255).astype("u1")


def letterbox(rgb):
    scale = 640 / max(rgb.shape[:2])
    height, width = (round(side * scale) for side in rgb.shape[:2])
    left, top = (640 - width) // 2, (640 - height) // 2
    margins = top, 640 - height - top, left, 640 - width - left
    small = cv2.resize(rgb.astype("f4"), (width, height))
    return (
        cv2.copyMakeBorder(small, *margins, cv2.BORDER_CONSTANT, value=[114] * 3),
        scale,
        left,
        top,
    )


def crop(rgb, box):
    """cv2.remap rounds positions to 1/32, so the weights are written out."""

    def weights(start, end, size):
        at = (start + (np.arange(224) + 0.5) * (end - start) / 224 - 0.5).clip(0, size - 1)
        return np.maximum(0, 1 - abs(np.arange(size) - at[:, None]))

    rows, columns = weights(box[1], box[3], rgb.shape[0]), weights(box[0], box[2], rgb.shape[1])
    return np.dstack([rows @ plane @ columns.T for plane in rgb.transpose(2, 0, 1)])


def draw(rgb, boxes):
    drawn = rgb.copy()
    for left, top, right, bottom in boxes.round().astype(int).tolist():
        for i in range(2):
            cv2.rectangle(drawn, (left + i, top + i), (right - 1 - i, bottom - 1 - i), (0, 255, 0))
    return drawn


def test_the_whole_job(data, tmp_path):
    tall, wide = read(data / "photos/kodim19.png"), read(data / "depth/tum_color.png")
    data_set, out = tmp_path / "data_set", tmp_path / "out"
    data_set.mkdir()
    for name in "photos/kodim19.png", "depth/tum_color.png", "png/basn0g08.png":
        shutil.copy(data / name, data_set)
    frames = {"tall": tall, "nv12": to_nv12(wide[:360, :500]), "dark": tall[:99, :201] // 4}
    for name, pixels in frames.items():
        np.save(tmp_path / name, pixels)
    paths = [tmp_path / f"{name}.npy" for name in frames]
    printed = output("feed_detector.py", data_set, out, *paths)

    pixels = np.vstack([cv2.imread(path)[..., ::-1].reshape(-1, 3) for path in data_set.iterdir()])
    mean, std = pixels.mean(0), pixels.std(0)
    figures = [json.loads(line.split(" ", 1)[1]) for line in printed.splitlines()]
    assert figures == [pytest.approx(mean, rel=1e-9), pytest.approx(std, rel=1e-9)]

    def assert_normalised(planes, expected, error):
        """Within u8's rounding, and f16's."""
        assert planes.dtype == np.float16
        np.testing.assert_allclose(
            planes.transpose(1, 2, 0) * std + mean, expected, atol=0.6 + error
        )

    batch = read(out / "batch.npy")
    assert batch.shape == (3, 3, 640, 640)
    for number, (name, frame) in enumerate(frames.items()):
        rgb, conversion_error = (from_nv12(frame), 1) if name == "nv12" else (frame, 0)
        expected, scale, left, top = letterbox(rgb)
        assert_normalised(batch[number], expected, conversion_error)

        found = [cv2.boundingRect((plane > 1.5).astype("u1")) for plane in batch[number]]
        corners = np.reshape([(x, y, x + w, y + h) for x, y, w, h in found if w], (-1, 4))
        boxes = (corners - (left, top, left, top)) / scale
        assert len(boxes) == (0 if name == "dark" else 3)
        drawn = read(out / f"{number}.png").astype(int)
        np.testing.assert_allclose(drawn, draw(rgb, boxes), atol=conversion_error)
        crops = read(out / f"{number}.npy") if len(boxes) else []
        for planes, box in zip(crops, boxes, strict=True):
            assert_normalised(planes, crop(rgb, box), conversion_error)


def test_every_device_gives_the_same_tensors(device, monkeypatch):
    monkeypatch.syspath_prepend(BUILD / "python")
    monkeypatch.setenv("XDG_CACHE_HOME", str(BUILD / "tests/cache"))
    example = runpy.run_path(ROOT / "examples/feed_detector.py")
    pf = example["pf"]
    photo = np.random.default_rng(1).integers(0, 256, (60, 90, 3), "u1")
    data_set, boxes = pf.stats(photo), np.array([[3.5, 4, 50, 70]])

    def tensors(where):
        frames = [pf.asimage(pixels).to(where) for pixels in (photo, to_nv12(photo[:, :40]))]
        batch = example["prepare"](data_set, frames, layout="chw")
        crops = example["cut_out"](data_set, frames[1], boxes, layout="chw")
        return [np.asarray(image) for image in (batch, crops, example["draw"](frames[1], boxes))]

    np.testing.assert_equal(tensors(device), tensors("cpu"))
