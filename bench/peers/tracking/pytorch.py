"""Each coordinate is a tensor of its own, which lets torch.compile fuse all the way to the sums."""

from itertools import combinations_with_replacement
from typing import Any

import torch
from torch import Tensor

from ...scene import FOCAL
from ...tracking import CENTRE, FARTHEST_PAIR, LEAST_COSINE

Vector = list[Tensor]
TRIANGLE = list(combinations_with_replacement(range(7), 2))
SQUARE = [TRIANGLE.index((min(i, j), max(i, j))) for i in range(7) for j in range(7)]


def _dot(a: Vector, b: Vector) -> Tensor:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _rows(a: Tensor, b: Tensor, c: Tensor, d: Tensor, pose: Tensor) -> tuple[Vector, Tensor]:
    """The seven columns, which are 0 where a pixel has no pair; and where it has one."""
    height, width, _ = a.shape
    axes = [list(pose[:3, i].unbind()) for i in range(3)]
    p = [_dot(list(a.unbind(2)), axis) + pose[3, i] for i, axis in enumerate(axes)]
    turned = [_dot(list(b.unbind(2)), axis) for axis in axes]
    x, y = ((p[i] / p[2] * FOCAL + (CENTRE[i] + 0.5)).floor() for i in range(2))
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    at = torch.where(inside, y * width + x, 0).int()
    gap = [c.view(-1, 3)[:, i][at] - p[i] for i in range(3)]
    n = [d.view(-1, 3)[:, i][at] for i in range(3)]
    paired = inside & (_dot(gap, gap) < FARTHEST_PAIR**2) & (_dot(turned, n) > LEAST_COSINE)
    cross = [p[i - 2] * n[i - 1] - p[i - 1] * n[i - 2] for i in range(3)]
    return [torch.where(paired, column, 0) for column in (*cross, *n, _dot(n, gap))], paired


def icp_by_matmul(*maps: Tensor) -> Any:
    columns, paired = _rows(*maps)
    jacobian = torch.stack(columns).flatten(1)
    return jacobian @ jacobian.T, paired.sum()


def icp_by_outer(*maps: Tensor) -> Any:
    columns, paired = _rows(*maps)
    jacobian = torch.stack(columns).flatten(1)
    return (jacobian[:, None] * jacobian).sum(2), paired.sum()


def icp_by_sums(*maps: Tensor) -> Any:
    columns, paired = _rows(*maps)
    sums = [(columns[i] * columns[j]).sum() for i, j in TRIANGLE]
    return (*(sums[n] for n in SQUARE), paired.sum())


def icp_by_rows(*maps: Tensor) -> Any:
    """One kernel can sum each row of the image, and a second all of those."""
    columns, paired = _rows(*maps)
    terms = [*(columns[i] * columns[j] for i, j in TRIANGLE), paired.float()]
    sums = torch.stack([term.sum(1) for term in terms]).sum(1)
    return (*(sums[n] for n in SQUARE), sums[-1])
