"""Transforms that hold others."""

from collections.abc import Iterable

from ._arguments import share, unsigned
from ._program import Program
from ._transform import Transform
from ._windows import plan_window


def _listed(transforms: Iterable[Transform]) -> list[Transform]:
    if not isinstance(transforms, Iterable):
        raise TypeError(f"`transforms` must be a list of transforms, not {type(transforms)}")
    found = list(transforms)
    if not found:
        raise ValueError("`transforms` is empty")
    _check(found)
    return found


def _check(transforms: list[Transform]) -> None:
    for i, transform in enumerate(transforms):
        if not isinstance(transform, Transform):
            raise TypeError(
                f"transforms[{i}] is a {type(transform)}, but only those of pixfuse.transforms can "
                "be fused; call it before or after them"
            )


def _plan_all(transforms: list[Transform], program: Program) -> None:
    _check(transforms)  # the list is the caller's to change
    while transforms:
        merged = plan_window(transforms, program)
        if not merged:
            transforms[0]._plan(program)
        transforms = transforms[merged or 1 :]


class Compose(Transform):
    """Runs the transforms in order, as one fused function.

    With no `seed` it draws one, or inside another Compose takes that one's.
    """

    def __init__(self, transforms: Iterable[Transform], *, seed: int | None = None) -> None:
        super().__init__()
        self.transforms = _listed(transforms)
        self._has_own_seed = seed is not None
        if seed is not None:
            self._seed = unsigned(seed, "seed")

    @property
    def seed(self) -> int:
        """The one that was given or drawn."""
        return self._seed

    def _plan(self, program: Program) -> None:
        outer = program.seed
        program.seed = self._seed if self._has_own_seed else outer
        _plan_all(self.transforms, program)
        program.seed = outer

    def __repr__(self) -> str:
        lines = "".join(f"\n{each!r}," for each in self.transforms).replace("\n", "\n    ")
        return f"Compose([{lines}\n], seed={self._seed})"


class RandomApply(Transform):
    """Runs the transforms on each image with probability `p`. They must keep its size and type."""

    def __init__(self, transforms: Iterable[Transform], p: float = 0.5) -> None:
        super().__init__()
        self.transforms, self.p = _listed(transforms), share(p, "p")

    def _plan(self, program: Program) -> None:
        with program.sometimes(self.p):
            _plan_all(self.transforms, program)
