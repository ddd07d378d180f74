"""A room with some balls in it, as a depth camera sees it while it moves."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FOCAL = 525.0  # a Kinect's, in pixels
WALLS = (((0, 0, 1), 3.5), ((0, 1, 0), 1.0), ((-1, 0, 0), 1.4))  # normals, and distances in metres
BALLS = (((0.5, 0.4, 2.2), 0.5), ((-0.6, -0.2, 2.8), 0.4), ((-0.2, 0.6, 1.6), 0.2))


def pose(frame: int) -> NDArray[np.float32]:
    """A 4×3 matrix, which takes a camera's point (x, y, z, 1) into the room."""
    cos, sin = np.cos(0.004 * frame), np.sin(0.004 * frame)
    position = np.multiply((0.006, -0.002, 0.004), frame)
    return np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos), position], np.float32)


def vertices(height: int, width: int, frame: int) -> NDArray[Any]:
    """In the camera's own space. About a seventh are NaN, in patches."""
    y, x = np.mgrid[:height, :width]
    rays = np.dstack([x - (width - 1) / 2, y - (height - 1) / 2, np.full(x.shape, FOCAL)]) / FOCAL
    directions, origin = rays @ pose(frame)[:3], pose(frame)[3]
    with np.errstate(divide="ignore", invalid="ignore"):
        hits = [(distance - origin @ normal) / (directions @ normal) for normal, distance in WALLS]
        squares = (directions**2).sum(2)
        for centre, radius in BALLS:
            along, apart = directions @ (centre - origin), ((centre - origin) ** 2).sum()
            hits.append((along - np.sqrt(along**2 - squares * (apart - radius**2))) / squares)
    depth = np.where(np.greater(hits, 0), hits, np.inf).min(0)
    depth[np.sin(x / 23) * np.sin(y / 17) > 0.6] = np.nan
    points: NDArray[Any] = rays * depth[..., None]
    return points


def normals(height: int, width: int, frame: int) -> NDArray[Any]:
    down, across = np.gradient(vertices(height, width, frame), axis=(0, 1))
    facing = np.cross(down, across)
    units: NDArray[Any] = facing / np.linalg.norm(facing, axis=2, keepdims=True)
    return units
