"""The same steps in OpenCV, a photo at a time. To antialias, it shrinks by area."""

from typing import Any

import cv2
import numpy as np

from ...data import Array
from ...jobs import MEAN, SCALE
from ...recipes import BLUR_SIDE, SOLARIZE_LEVEL, Crop, Recipe
from ..contestant import Absent, Unsupported
from .pool import Call, PhotoPeer

LEVELS = np.arange(256)
LUMA = np.array([0.299, 0.587, 0.114])
SOLARIZED = np.where(LEVELS < SOLARIZE_LEVEL, LEVELS, 255 - LEVELS).astype(np.uint8)
# For each channel, the bits of each level as a normalised f16.
NORMALISED = ((LEVELS - np.c_[MEAN]) * np.c_[SCALE]).astype(np.float16).view(np.uint16)


class Peer(PhotoPeer):
    version = cv2.__version__

    def __init__(self, device: str, threads: int) -> None:
        if device != "cpu":
            raise Absent("it runs on the CPU only")
        cv2.setNumThreads(threads)

    def upload(self, array: Array) -> Array:
        return array

    def photo(self, pixels: Array, planar: bool) -> Array:
        if planar:
            raise Unsupported
        return pixels.copy()

    def download(self, batch: Array) -> Array:
        return batch


def _resized(photo: Array, crop: Crop) -> Any:
    by_area = crop.antialias and min(photo.shape[:2]) > crop.side
    method = cv2.INTER_AREA if by_area else cv2.INTER_LINEAR
    return cv2.resize(photo, (crop.side, crop.side), interpolation=method)


def _new_batch(count: int, crop: Crop) -> Array:
    return np.empty((count, 3, crop.side, crop.side), np.float16)


def _normalise(image: Array, out: Array) -> None:
    for plane, table, target in zip(cv2.split(image), NORMALISED, out.view(np.uint16), strict=True):
        cv2.LUT(plane, table, target)


def _brighten(image: Array, factor: float) -> Any:
    return cv2.convertScaleAbs(image, image, factor)


def _add_contrast(image: Array, factor: float) -> Any:
    mean = LUMA @ cv2.mean(image)[:3]
    return cv2.addWeighted(image, factor, image, 0, (1 - factor) * mean, image)


def _saturate(image: Array, factor: float) -> Any:
    return cv2.transform(image, factor * np.eye(3) + (1 - factor) * LUMA)


def _turn_hue(image: Array, turns: float) -> Any:
    hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV_FULL)
    hsv[..., 0] += np.uint8(round(turns * 256) % 256)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL, image)


JITTERS = _brighten, _add_contrast, _saturate, _turn_hue


def _augmented(box: Array, crop: Crop, random: np.random.Generator) -> Any:
    flip, jitter, gray, blur, solarize = random.random(5).tolist()
    image = _resized(box, crop)
    if flip < crop.flip:
        image = cv2.flip(image, 1)
    if jitter < crop.jitter.chance:
        for step in random.permutation(len(JITTERS)).tolist():
            image = JITTERS[step](image, random.uniform(*crop.jitter.ranges[step]))
    if gray < crop.gray:
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB, image)
    if blur < crop.blur:
        image = cv2.GaussianBlur(image, (BLUR_SIDE, BLUR_SIDE), random.uniform(*crop.sigma))
    return cv2.LUT(image, SOLARIZED, image) if solarize < crop.solarize else image


def evaluate(_peer: Peer, recipe: Recipe) -> Call:
    (crop,) = recipe.crops

    def call(photos: list[Array]) -> list[Array]:
        batch = _new_batch(len(photos), crop)
        for photo, out in zip(photos, batch, strict=True):
            _normalise(_resized(photo, crop), out)
        return [batch]

    return call


def augment(_peer: Peer, recipe: Recipe) -> Call:
    random = np.random.default_rng(7)

    def batch_of(photos: list[Array], crop: Crop) -> Array:
        batch = _new_batch(len(photos), crop)
        boxes = crop.boxes(np.array([photo.shape[:2] for photo in photos]), random).tolist()
        for photo, (top, left, bottom, right), out in zip(photos, boxes, batch, strict=True):
            _normalise(_augmented(photo[top:bottom, left:right], crop, random), out)
        return batch

    return lambda photos: [batch_of(photos * crop.count, crop) for crop in recipe.crops]
