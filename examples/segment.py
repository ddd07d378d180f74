"""Turns a segmentation model's logits into labels and overlays, and scores them against the truth.

Logits are read from files here. A model's tensors, on a GPU too, go through the same calls.
"""

import argparse
import colorsys
from pathlib import Path
from typing import Any

import numpy as np
import pixfuse as pf


def make_palette(classes: int) -> Any:
    """Steps of the golden angle keep the hues of neighbouring classes apart."""
    colours = [colorsys.hsv_to_rgb(number * 0.382 % 1, 0.9, 255) for number in range(classes)]
    return np.rint(colours).astype(np.uint8)


@pf.fuse
def segment(
    logits: pf.Image, photo: pf.Image, truth: pf.Image, palette: pf.Image, ignore: int
) -> tuple[pf.Image, pf.Image, pf.Statistic]:
    """The labels, the overlay, and a count for each pair of a true class and a label."""
    classes = logits.num_channels
    labels = logits.resize(photo.width, photo.height, antialias=False).argmax(axis="channels")
    overlay = ((photo.rgb().convert(pf.u8) + labels.lut(palette)) / 2).cast(pf.u8)
    scored = (truth != ignore) & (labels >= 0)  # a pixel with no finite logit has the label -1
    pairs = (truth * classes + labels).histogram(classes**2, -0.5, classes**2 - 0.5, mask=scored)
    return labels.cast(pf.i16), overlay, pairs


def iou_by_class(confusion: Any) -> dict[int, float]:
    """Of the classes that are in the truth or among the labels."""
    both = confusion.diagonal()
    either = confusion.sum(0) + confusion.sum(1) - both
    return {number: both[number] / either[number] for number in np.flatnonzero(either).tolist()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logits", type=Path, help="a folder of NAME.npy, each (classes, h, w)")
    parser.add_argument("photos", type=Path, help="a folder of the same names, with any extensions")
    parser.add_argument("truth", type=Path, help="a folder of NAME.png, with a class in each pixel")
    parser.add_argument("out", type=Path, help="a folder for the labels, overlays and confusion")
    parser.add_argument("--ignore", type=int, default=255, help="the truth that is not scored")
    args = parser.parse_args()

    photos = {path.stem: path for path in args.photos.iterdir()}
    paths = sorted(args.logits.glob("*.npy"))
    if not paths:
        parser.error(f"{args.logits} has no logits")
    if lone := [path.stem for path in paths if path.stem not in photos]:
        parser.error(f"these have no photo: {', '.join(lone)}")
    args.out.mkdir(exist_ok=True)

    classes = len(np.load(paths[0], mmap_mode="r"))
    palette = make_palette(classes)
    confusion = np.zeros((classes, classes), np.int64)
    for path in paths:
        photo = pf.load(photos[path.stem])
        truth = pf.load(args.truth / f"{path.stem}.png", raw=True)  # a palette's indices
        logits = pf.asimage(np.load(path), layout="chw").to(photo.device)
        labels, overlay, pairs = segment(logits, photo, truth, palette, args.ignore)
        pf.save(args.out / f"{path.stem}.npy", labels)
        pf.save(args.out / f"{path.stem}.png", overlay)
        confusion += np.reshape(pairs, confusion.shape)

    np.savetxt(args.out / "confusion.csv", confusion, "%d", ",")
    scores = iou_by_class(confusion)
    if not scores:
        parser.error("the truth has no pixel to score")
    for number, score in scores.items():
        print(f"class {number:<4} {score:.6f}")
    print(f"mean IoU   {sum(scores.values()) / len(scores):.6f}")


if __name__ == "__main__":
    main()
