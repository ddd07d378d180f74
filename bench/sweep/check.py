"""Whether two contestants computed the same thing, judged by samples of their results."""

import numpy as np

from ..data import Array

SAME = 1e-4  # the mean error, as a share of the mean magnitude, that still counts as equal
CLOSE = 0.02  # and that still counts as a less exact result
ALIKE = 0.25  # for a way that is known to use another filter or palette, of which it has a note


class Differs(Exception):
    """The results are not those of the same job."""


def compare(ours: Array, theirs: Array, note: str = "") -> str:
    """Gives a note on how their result is less exact, or "" if it is not."""
    if ours.size != theirs.size:
        raise Differs(f"it gives {theirs.size} numbers, not {ours.size}")
    if ours.dtype == bool:
        theirs = theirs != 0  # some peers write 255 for true
    ours, theirs = (each.astype(np.float64).ravel() for each in (ours, theirs))
    finite = np.isfinite(ours) & np.isfinite(theirs)
    errors = (np.isfinite(ours) != np.isfinite(theirs)).astype(np.float64)
    ours, theirs = ours[finite], theirs[finite]
    scale = float(np.abs(ours).sum()) / max(ours.size, 1) or 1.0
    errors[finite] = np.minimum(np.abs(ours - theirs) / scale, 1)
    error = float(errors.mean())
    if error <= SAME:
        return ""
    if error <= CLOSE:
        return note or f"off by {error:.2%} on average"
    if note and ours.size and abs(ours.mean() - theirs.mean()) <= ALIKE * scale:
        return note
    raise Differs(f"it is off by {error:.0%} on average")
