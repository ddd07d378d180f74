"""Transforms that hold others."""

from collections.abc import Iterable

from ._arguments import Setting, share, unsigned
from ._program import Program
from ._transform import Transform
from ._windows import plan_window


def _check_types(transforms: list[Transform]) -> None:
    for i, transform in enumerate(transforms):
        if type(transform).__call__ is not Transform.__call__:
            raise TypeError(
                f"transforms[{i}] is a {type(transform)}, but only those of pixfuse.transforms can "
                "be fused, with no __call__ of their own; call it before or after them"
            )


class _Container(Transform):
    def __init__(self, transforms: Iterable[Transform]) -> None:
        super().__init__()
        if not isinstance(transforms, Iterable):
            raise TypeError(f"`transforms` must be a list of transforms, not {type(transforms)}")
        self.transforms = list(transforms)
        if not self.transforms:
            raise ValueError("`transforms` is empty")
        _check_types(self.transforms)

    def _check(self) -> None:
        for transform in self.transforms:
            transform._check()

    def _version(self) -> object:
        _check_types(self.transforms)  # the list is the caller's to change
        return super()._version(), [transform._version() for transform in self.transforms]

    def _plan_all(self, program: Program) -> None:
        rest = self.transforms
        while rest:
            merged = plan_window(rest, program)
            if not merged:
                rest[0]._plan(program)
            rest = rest[merged or 1 :]


class Compose(_Container):
    """Runs the transforms in order, as one fused function.

    With no `seed` it draws one, or inside another Compose takes that one's.
    """

    def __init__(self, transforms: Iterable[Transform], *, seed: int | None = None) -> None:
        super().__init__(transforms)
        self._has_own_seed = False
        if seed is not None:
            self.seed = seed

    @property
    def seed(self) -> int:
        """The one that was given or drawn."""
        return self._seed

    @seed.setter
    def seed(self, seed: int) -> None:
        self._seed, self._has_own_seed = unsigned(seed, "seed"), True

    def _plan(self, program: Program) -> None:
        outer = program.seed
        program.seed = self._seed if self._has_own_seed else outer
        self._plan_all(program)
        program.seed = outer

    def __repr__(self) -> str:
        lines = "".join(f"\n{each!r}," for each in self.transforms).replace("\n", "\n    ")
        return f"Compose([{lines}\n], seed={self._seed})"


class RandomApply(_Container):
    """Runs the transforms on each image with probability `p`. They must keep its size and type."""

    p = Setting(share)

    def __init__(self, transforms: Iterable[Transform], p: float = 0.5) -> None:
        super().__init__(transforms)
        self.p = p

    def _plan(self, program: Program) -> None:
        with program.sometimes(self.p):
            self._plan_all(program)
