"""Draws the picture of docs/training.md, into the folder that is its argument.

The photographs come with scikit-image: "Coffee cup" by Rachel Michetti (CC0), Eileen Collins by
NASA (public domain), "Chelsea the cat" by Stefan van der Walt (CC0), and the launch of DSCOVR by
SpaceX (public domain).
"""

import sys
from pathlib import Path

import numpy as np
import pixfuse as pf
import pixfuse.transforms as T
from skimage import data

SIDE, GAP, SAMPLES = 112, 3, 6


def sheet() -> pf.Image:
    photos = [data.coffee(), data.astronaut(), data.chelsea(), data.rocket()]
    steps = [T.RandomResizedCrop(224), T.RandomHorizontalFlip(), T.ColorJitter(0.4, 0.4, 0.4, 0.1)]
    train = T.Compose(steps, seed=7)
    columns = [pf.batch(photos).letterbox(SIDE * 3 // 2, SIDE, fill=255, antialias=True)]
    columns += [train(photos).resize(SIDE, SIDE) for _ in range(SAMPLES)]
    framed = [column.pad(GAP, GAP, GAP, GAP, 255, layout="hwc") for column in columns]
    return pf.asimage(np.hstack([np.vstack(list(np.asarray(column))) for column in framed]))


if __name__ == "__main__":
    pf.save(Path(sys.argv[1]) / "augmented.jpg", sheet(), quality=80)
