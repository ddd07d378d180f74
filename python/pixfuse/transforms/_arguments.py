"""Reading arguments in the forms that torchvision takes, without importing it."""

import enum
import math
import numbers
import operator
from collections.abc import Callable, Collection
from typing import Any, Generic, TypeVar

LONGEST_SIDE = 1 << 24  # sizes pass through tables of f32

_Value = TypeVar("_Value")


class Setting(Generic[_Value]):
    """An attribute of a transform, which holds `read(value, name, *limits)`. So a later assignment
    takes the same forms as the constructor, and has the same checks."""

    def __init__(self, read: Callable[..., _Value], *limits: Any) -> None:
        self._read, self._limits = read, limits

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, transform: Any, owner: type | None = None) -> _Value:
        value: _Value = self if transform is None else vars(transform)[self._name]  # type: ignore[assignment]
        return value

    def __set__(self, transform: Any, value: Any) -> None:
        vars(transform)[self._name] = self._read(value, self._name, *self._limits)


def optional(read: Callable[..., _Value]) -> Callable[..., _Value | None]:
    return lambda value, *rest: None if value is None else read(value, *rest)


class InterpolationMode(enum.Enum):
    """torchvision's own members, their strings and Pillow's constants will do as well."""

    NEAREST = "nearest"
    NEAREST_EXACT = "nearest-exact"
    BILINEAR = "bilinear"
    BICUBIC = "bicubic"
    BOX = "box"
    HAMMING = "hamming"
    LANCZOS = "lanczos"


_PILLOW_MODES = dict(enumerate(["nearest", "lanczos", "bilinear", "bicubic", "box", "hamming"]))


def choice(value: Any, name: str, known: Collection[str]) -> str:
    if value not in known:
        raise ValueError(f"`{name}` is {value!r}; use one of {', '.join(known)}")
    return str(value)


def interpolation_of(value: Any, name: str, known: Collection[str]) -> str:
    mode = _PILLOW_MODES.get(value) if isinstance(value, int) else getattr(value, "value", value)
    return choice(mode or value, name, known)


def flag(value: Any, _: str) -> bool:
    return bool(value)


def reals(value: Any, name: str, lengths: tuple[int, ...] | None = None) -> tuple[float, ...]:
    """A number counts as a sequence of one."""
    value = value.tolist() if hasattr(value, "tolist") else value
    items = tuple(value) if isinstance(value, list | tuple | range) else (value,)
    if not all(isinstance(item, numbers.Real) for item in items):
        raise TypeError(f"`{name}` must be numbers, not {value!r}")
    if not items or (lengths and len(items) not in lengths):
        wanted = " or ".join(map(str, lengths or ["1 or more"]))
        raise ValueError(f"`{name}` has {len(items)} numbers, but must have {wanted}")
    if not all(map(math.isfinite, items)):
        raise ValueError(f"`{name}` must be finite, not {value!r}")
    return tuple(map(float, items))


def number(value: Any, name: str) -> float:
    return reals(value, name, (1,))[0]


def within(value: Any, name: str, lowest: float, highest: float, length: int) -> tuple[float, ...]:
    items = reals(value, name, (length,))
    if min(items) < lowest or max(items) > highest:
        limits = f"from {lowest} to {highest}" if highest < math.inf else f"at least {lowest}"
        raise ValueError(f"`{name}` is {value!r}, but must be {limits}")
    return items


def share(value: Any, name: str) -> float:
    return within(value, name, 0, 1, 1)[0]


def interval(
    value: Any, name: str, lowest: float = -math.inf, highest: float = math.inf
) -> tuple[float, ...]:
    low, high = within(value, name, lowest, highest, 2)
    if low > high:
        raise ValueError(f"`{name}` is {value!r}, but must be (least, greatest)")
    return low, high


def positive_interval(value: Any, name: str) -> tuple[float, ...]:
    found = interval(value, name)
    if found[0] <= 0:
        raise ValueError(f"`{name}` is {value!r}, but must be above 0")
    return found


def interval_about(
    value: Any, name: str, centre: float, lowest: float = -math.inf, highest: float = math.inf
) -> tuple[float, ...]:
    """One number is how far the interval reaches each way."""
    if len(reals(value, name, (1, 2))) == 2:
        return interval(value, name, lowest, highest)
    (reach,) = within(value, name, 0, highest - centre, 1)
    return max(centre - reach, lowest), centre + reach


def integers(value: Any, name: str, lengths: tuple[int, ...], lowest: int) -> tuple[int, ...]:
    items = reals(value, name, lengths)
    if not all(item.is_integer() and lowest <= item <= LONGEST_SIDE for item in items):
        raise ValueError(f"`{name}` is {value!r}, but must be whole numbers from {lowest} to 2**24")
    return tuple(map(int, items))


def side(value: Any, name: str) -> int:
    return integers(value, name, (1,), 1)[0]


def pair_of_sides(value: Any, name: str) -> tuple[int, int]:
    items = integers(value, name, (1, 2), 1)
    return items[0], items[-1]


def margins(value: Any, name: str) -> tuple[int, ...]:
    """Left, top, right and bottom."""
    return (integers(value, name, (1, 2, 4), 0) * 4)[:4]


def unsigned(value: Any, name: str) -> int:
    """Of 64 bits, to which a negative number wraps."""
    try:
        return operator.index(value) % 2**64
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, not {value!r}") from None


def for_images_and_masks(value: Any, name: str, for_masks: Any) -> tuple[Any, Any]:
    """A dict has a value for each kind of input, under torchvision's classes or their names.
    Anything else is for the images, and the masks get `for_masks`."""
    if not isinstance(value, dict):
        return value, for_masks
    named = {getattr(key, "__name__", key): item for key, item in value.items()}
    for key in "Image", "Tensor", "others":
        if key in named:
            return named[key], named.get("Mask", named.get("others", for_masks))
    raise ValueError(f'`{name}` has nothing for images; add the key tv_tensors.Image or "others"')


class Fill:
    """What lies outside the images, and outside the masks."""

    def __init__(self, images: Any, masks: Any, name: str) -> None:
        self.is_given = images is not None
        self.images, self.masks = (reals(0 if x is None else x, name) for x in (images, masks))

    def __repr__(self) -> str:
        return repr({"Image": self.images, "Mask": self.masks} if any(self.masks) else self.images)


def fill_of(value: Any, name: str) -> Fill:
    return value if isinstance(value, Fill) else Fill(*for_images_and_masks(value, name, 0), name)
