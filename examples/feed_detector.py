"""Feeds frames of any sizes to a detector, draws its boxes, and cuts them out for a second model.

The tensors here are NumPy's. Those of PyTorch, on a GPU too, go through the same calls.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pixfuse as pf

SIZE, CROP_SIZE = 640, 224


def rgb(frame: pf.Image) -> pf.Image:
    """A frame is RGB, or a decoder's NV12 surface: the rows of Y, then half as many of U and V."""
    if frame.num_channels == 3:
        return frame
    height = frame.height * 2 // 3
    y = frame.crop(0, 0, frame.width, height)
    uv = frame.crop(0, height, frame.width, height // 2)
    return pf.from_nv12(y, uv, "bt709", "limited")


def normalise(image: pf.Image, data_set: pf.Stats) -> pf.Image:
    return ((image - data_set.mean) / data_set.std).cast(pf.f16)


@pf.fuse
def prepare(data_set: pf.Stats, frames: list[pf.Image]) -> pf.Image:
    return pf.stack(normalise(rgb(frame).letterbox(SIZE, SIZE), data_set) for frame in frames)


@pf.fuse
def placement(frame: pf.Image) -> tuple[float, float, float]:
    return rgb(frame).letterbox_map(SIZE, SIZE)


@pf.fuse
def draw(frame: pf.Image, boxes: pf.Image) -> pf.Image:
    return rgb(frame).draw_rects(boxes, (0, 255, 0), thickness=2, format="xyxy")


@pf.fuse
def cut_out(data_set: pf.Stats, frame: pf.Image, boxes: pf.Image) -> pf.Image:
    return normalise(rgb(frame).crop_resize(boxes, CROP_SIZE, CROP_SIZE, format="xyxy"), data_set)


def detect(planes: Any) -> Any:
    """A toy in place of a model: for each colour, a box around the pixels where it is bright."""
    found = [np.nonzero(plane > 1.5) for plane in planes]
    boxes = [(x.min(), y.min(), x.max() + 1, y.max() + 1) for y, x in found if x.size]
    return np.array(boxes, np.float32).reshape(-1, 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_set", type=Path, help="a folder of pictures, to normalise by")
    parser.add_argument("out", type=Path, help="a folder for the batch, the drawings and the crops")
    parser.add_argument("frames", type=Path, nargs="+", help="RGB files, or NV12 as one channel")
    args = parser.parse_args()
    args.out.mkdir(exist_ok=True)

    data_set = pf.dataset.stats(sorted(args.data_set.iterdir()), "a.rgb().convert(u8)")
    print(f"mean {data_set.mean}\nstd {data_set.std}")

    frames = [pf.load(path, device="cpu") for path in args.frames]  # where the tensors are
    batch = np.empty((len(frames), 3, SIZE, SIZE), np.float16)
    prepare(data_set, frames, out=batch, layout="chw")
    np.save(args.out / "batch.npy", batch)

    for number, frame in enumerate(frames):
        scale, left, top = placement(frame)
        boxes = (detect(batch[number]) - (left, top, left, top)) / scale
        pf.save(args.out / f"{number}.png", draw(frame, boxes))
        if len(boxes):
            crops = np.empty((len(boxes), 3, CROP_SIZE, CROP_SIZE), np.float16)
            cut_out(data_set, frame, boxes, out=crops, layout="chw")
            np.save(args.out / f"{number}.npy", crops)


if __name__ == "__main__":
    main()
