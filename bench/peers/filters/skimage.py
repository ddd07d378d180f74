"""scikit-image's SSIM, which is the one that people quote."""

from typing import Any

from skimage.metrics import structural_similarity

from ...cases import Filter
from ...data import Array
from ...filters import VIDEO_RANGE


def ssim(f: Filter, a: Array, b: Array) -> Any:
    """It computes in f32 only if it is given f32."""
    x, y = (a.clip(*VIDEO_RANGE) if f.longer else a).astype("f4"), b.astype("f4")
    window = {"gaussian_weights": True, "sigma": f.sigma, "use_sample_covariance": False}
    return [structural_similarity(x[..., c], y[..., c], data_range=255, **window) for c in range(3)]
