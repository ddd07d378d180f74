"""One step of point-to-plane ICP, from two frames' maps and a pose to the normal equations."""

from .cases import Image, Job, Tolerance
from .jobs import SMALL
from .scene import FOCAL

CENTRE = (SMALL.width - 1) / 2, (SMALL.height - 1) / 2
FARTHEST_PAIR, LEAST_COSINE = 0.1, 0.8  # of the pairs of points that count

ICP = Job(
    "icp",
    "p = merge(a, 1) @ e; turned = merge(b, 0) @ e; z = p.channels(2);"
    f" x = p.channels(0) / z * {FOCAL} + {CENTRE[0]};"
    f" y = p.channels(1) / z * {FOCAL} + {CENTRE[1]};"
    " gap = c.remap(x, y, 'nearest') - p; n = d.remap(x, y, 'nearest');"
    f" paired = (dot(gap, gap) < {FARTHEST_PAIR**2}) & (dot(turned, n) > {LEAST_COSINE});"
    " row = merge(cross(p, n), n, dot(n, gap));"
    " (outer(row, row).sum(mask=paired), paired.count_nonzero())",
    tuple(
        Image("f32", 3, content=content)
        for content in ("vertices", "normals", "model vertices", "model normals")
    ),
    (SMALL,),
    constants=("pose",),
    tolerance=Tolerance(relative=2e-3, absolute=0.5),  # a few pairs on the line go the other way
    ways=("matmul", "outer", "sums", "rows", "float_rows"),
    one_launch=True,
    folder="tracking",
)
