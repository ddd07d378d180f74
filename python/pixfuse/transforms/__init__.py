"""Training augmentation, with the names and arguments of torchvision.transforms.v2.

import pixfuse.transforms as T

train = T.Compose([T.RandomResizedCrop(224), T.RandomHorizontalFlip()], seed=7)
x = train(images)

A whole Compose runs on a whole list of images of mixed sizes, as one fused function. Each image
draws its own parameters, which depend only on the seed, the epoch and its index.
"""

from ._arguments import InterpolationMode
from ._colour import ColorJitter, RandomGrayscale, RandomSolarize
from ._containers import Compose, RandomApply
from ._pixels import GaussianBlur, Normalize, RandomErasing, ToDtype, ToImage
from ._transform import Transform
from ._warps import RandomAffine, RandomPerspective, RandomRotation
from ._windows import (
    CenterCrop,
    Pad,
    RandomCrop,
    RandomHorizontalFlip,
    RandomResizedCrop,
    RandomVerticalFlip,
    Resize,
)

__all__ = [
    "CenterCrop",
    "ColorJitter",
    "Compose",
    "GaussianBlur",
    "InterpolationMode",
    "Normalize",
    "Pad",
    "RandomAffine",
    "RandomApply",
    "RandomCrop",
    "RandomErasing",
    "RandomGrayscale",
    "RandomHorizontalFlip",
    "RandomPerspective",
    "RandomResizedCrop",
    "RandomRotation",
    "RandomSolarize",
    "RandomVerticalFlip",
    "Resize",
    "ToDtype",
    "ToImage",
    "Transform",
]
