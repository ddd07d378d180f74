"""kornia's filters, which take planar floats. What it has no call for is done as in PyTorch."""

from typing import Any

import torch
from kornia import filters, metrics, morphology
from torch import Tensor

from ...cases import Filter
from ..contestant import Unsupported
from . import pytorch
from .pytorch import image, planes


def _gaussian(f: Filter, a: Tensor) -> Tensor:
    return image(filters.gaussian_blur2d(planes(a), f.side, (f.sigma, f.sigma)))


def blur(f: Filter, a: Tensor, out: Tensor) -> Any:
    return pytorch.blur(f, a, out, _gaussian)


def unsharp(f: Filter, a: Tensor, out: Tensor) -> Any:
    """Its `unsharp_mask` has no amount."""
    return pytorch.unsharp(f, a, out, _gaussian)


def harris(f: Filter, a: Tensor, _out: Tensor) -> Any:
    """Its `harris_response` has a Gaussian window of 7, which is more work."""
    gx, gy = filters.spatial_gradient(planes(a))[0, 0]
    products = torch.stack([gx * gx, gy * gy, gx * gy])[None]
    return pytorch.response(f, *filters.box_blur(products, f.side)[0])


def ssim(f: Filter, a: Tensor, b: Tensor) -> Any:
    if f.sigma != 1.5:
        raise Unsupported
    x, y = planes(pytorch.clamped(f, a)), planes(b)
    return metrics.ssim(x, y, f.side, 255.0, padding="valid").mean((0, 2, 3))


def clean_mask(f: Filter, a: Tensor, _out: Tensor) -> Any:
    square = torch.ones(f.side, f.side, device=a.device)
    return image(morphology.opening(planes(pytorch.thresholded(f, a)), square)).byte()


def median_filter(f: Filter, a: Tensor, _out: Tensor) -> Any:
    return pytorch.residual(f, a, image(filters.median_blur(planes(a), f.side)).byte())


def holes_blur(f: Filter, a: Tensor, out: Tensor) -> Any:
    return pytorch.holes_blur(f, a, out, _gaussian)
