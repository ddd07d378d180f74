# Written by `make generate`, from python/make_stubs.py.
# fmt: off
# ruff: noqa
# mypy: disable-error-code="overload-overlap"

import builtins
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, Self, SupportsIndex, TypeAlias, final, overload

from ._dtypes import DType
from ._results import Statistic, Stats

_Layout: TypeAlias = Literal["hwc", "chw"]
_Axes: TypeAlias = int | tuple[int, ...]
_AxisName: TypeAlias = Literal["x", "y", "batch", "channels"]
__version__: str

class BadFileError(OSError, ValueError): ...
class DeviceError(RuntimeError): ...

class _Shaped(Value):
    @property
    def T(self) -> Self: ...
    def swapaxes(self, axis1: int, axis2: int) -> Self: ...
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def num_channels(self) -> int: ...
    @property
    def batch(self) -> int: ...
    @property
    def dtype(self) -> DType: ...
    @property
    def alpha(self) -> Literal["none", "straight", "premultiplied"]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def axes(self) -> str: ...
    @property
    def layout(self) -> Literal["hwc", "chw", "nhw"]: ...
    def __getitem__(self, key: Any, /) -> Self: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Self]: ...
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any: ...
    def __array_ufunc__(self, ufunc: Any, method: Any, /, *inputs: Any, **keywords: Any) -> Any: ...

@final
class Image(_Shaped):
    @property
    def device(self) -> str: ...
    @property
    def readonly(self) -> bool: ...
    @property
    def white(self) -> int | None: ...
    @property
    def linear(self) -> bool: ...
    @property
    def nodata(self) -> float | None: ...
    @property
    def pixel_aspect(self) -> float: ...
    @property
    def gamma(self) -> float | None: ...
    @property
    def names(self) -> tuple[str, ...]: ...
    @property
    def chromaticities(self) -> tuple[float, ...] | None: ...
    @property
    def profile(self) -> bytes | None: ...
    def to(self, device: str, /) -> Image: ...
    def copy(self) -> Image: ...
    def visualize(self, mode: Literal["gray", "rgb", "rgba", "surface"] | None = None, *, caption: str = "", range: Sequence[float] = ..., intrinsics: Sequence[float] = ..., linear: bool | None = None) -> None: ...
    def _describe(self) -> tuple[bytes, int]: ...
    def _meta(self) -> tuple[Any, ...]: ...
    def _with_meta(self, *fields: Any) -> Image: ...
    def item(self) -> Any: ...
    def tolist(self) -> Any: ...
    def __float__(self) -> float: ...
    def __int__(self) -> int: ...
    def __index__(self) -> int: ...
    def __round__(self, digits: int | None = None, /) -> Any: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
    def __dlpack__(self, *, stream: Any = None, max_version: tuple[int, int] | None = None, dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

@final
class Traced(_Shaped):
    def copy(self) -> Traced: ...
    def _argument(self) -> Any: ...
    def _batch(self) -> Batch | None: ...
    def _beside(self, argument: Any, /) -> Traced: ...
    def _last_image(self) -> Traced: ...

@final
class Batch(Value):
    @property
    def width(self) -> Statistic: ...
    @property
    def height(self) -> Statistic: ...
    @property
    def num_channels(self) -> int: ...
    @property
    def batch(self) -> int: ...
    @property
    def dtype(self) -> DType: ...
    @property
    def shape(self) -> tuple[int | None, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> None: ...
    @property
    def axes(self) -> str: ...
    @property
    def layout(self) -> Literal["hwc", "chw", "nhw"]: ...
    @property
    def device(self) -> str: ...
    @property
    def deferred(self) -> bool: ...
    @property
    def alpha(self) -> Literal["none", "straight", "premultiplied"]: ...
    def to(self, device: str, /) -> Batch: ...
    def _holds_tensors(self) -> bool: ...
    def _image(self, index: int, /) -> Image: ...
    def _sizes(self) -> bytes: ...
    @overload
    def __getitem__(self, key: SupportsIndex, /) -> Image: ...
    @overload
    def __getitem__(self, key: builtins.slice | list[int] | tuple[Any, ...], /) -> Batch: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Image]: ...
    def __array_ufunc__(self, ufunc: Any, method: Any, /, *inputs: Any, **keywords: Any) -> Any: ...
    def crop(self, x: SupportsIndex | float, y: SupportsIndex | float, width: SupportsIndex | float, height: SupportsIndex | float, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:  # type: ignore[override, unused-ignore]
        'The rectangle whose top left is (`x`, `y`). It must be inside the image.'
    def center_crop(self, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 0, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:  # type: ignore[override, unused-ignore]
        'The rectangle of that size at the centre, as in torchvision: its offset is rounded with ties to even, and an image that is smaller is padded with `fill`.'
    def resize(self, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", align: Literal['center', 'origin', 'corners'] | None = None, antialias: bool = True, mask: Any | None = None, holes: Literal['skip', 'propagate'] = "skip", shorter: SupportsIndex | float | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Any:  # type: ignore[override, unused-ignore]
        'The image at another size. Given only `width` or `height`, it keeps the shape, and rounds the other side to nearest. `shorter` sets the shorter side, and rounds the other down, as torchvision does. With s = input size / output size, output x looks at position p, which is (x + 1/2) s - 1/2 for "center", the default; x s for "origin", the default of "lower"; and x (in - 1) / (out - 1) for "corners". "nearest" and "lower" copy the sample at floor(p + 1/2) or at floor(p). "linear", "cubic" (Catmull-Rom) and "lanczos" (3 lobes) are stretched by s when shrinking, unless `antialias` is False. "area" is the mean over [x s, (x + 1) s). Taps outside the image, on a hole or off `mask` are dropped, and the rest scaled to sum to 1. With no weight left (for "cubic" and "lanczos", no more than 0.55) the result is NaN, or 0 in integers. With holes="propagate" it is so wherever a dropped tap in the image has a weight. Integers are rounded once and saturate; a bool is true above 1/2. Colour is weighed by straight alpha.'
    def letterbox(self, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 114, antialias: bool = False, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:  # type: ignore[override, unused-ignore]
        'The image, as large as fits in that size, centred on `fill`. With r the smaller of the two ratios, it is a `resize` to (round(w r), round(h r)), and at least one pixel. The extra pixel of an odd margin goes right or below. For floats, `fill` must be given. Where the image has a white level of its own, the default `fill` is 114 / 255 of that.'
    def crop_resize(self, boxes: Any, width: SupportsIndex | float, height: SupportsIndex | float, format: Literal['xywh', 'xyxy'] = "xywh", method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", antialias: bool = False, index: Any | None = None, isolate: bool = False, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:  # type: ignore[override, unused-ignore]
        'A batch of `boxes`, each cut from `a` and resized by one of `resize`\'s methods. Output x looks at left + (x + 1/2) box width / `width` - 1/2, or for "lower" at left + x box width / `width`, which stops at the image\'s edge. A box is (x, y, width, height), or with format="xyxy" (left, top, right, bottom), and may have fractions. One that is reversed gives a mirrored image, and one with a NaN gives NaN, or 0 in integers. With `antialias` or "area", the filter is stretched for the box, or for the image if that is smaller. Taps outside a box count, unless it is to be `isolate`d, as a crop is. Holes are skipped, and colour is weighed by straight alpha. `a` is one image, or a batch with one for each box, or else `index` says which image each box is in. An index on the device that is out of range counts as a NaN.'
    def remap(self, x: Any, y: Any, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:  # type: ignore[override, unused-ignore]
        'The image at the positions (`x`, `y`), which are two images of one channel and give the size. The top left pixel\'s centre is (0, 0). "nearest" copies the sample at floor(p + 1/2), and "cubic" is Catmull-Rom. Outside the image it reads `border`, whose constant `fill` is NaN in floats and 0 in integers by default. Holes are left out and colour is weighed by straight alpha, as in `resize`. A position that is not finite gives `fill`, or its default under the other borders. Positions are f32, or f64 if one of the three images is.'
    def warp(self, matrix: Any, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, inverse: bool = False, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Any:  # type: ignore[override, unused-ignore]
        'The image under an affine `matrix` of 2x3, or a perspective one of 3x3, at that size or else at its own. The matrix takes positions of `a` to those of the result, as in OpenCV, or with `inverse` the other way. A batch of matrices has one for each image. One that is singular or not finite gives `fill`. The rest is as in `remap`.'

def arrange(value: Any, axes: str, sources: str, /) -> Any: ...
def borrow(source: object, layout: str, as_list: bool, frozen: bool, stream: object, tensor: object, /) -> Image: ...
def borrow_quickly(source: object, layout: str, as_list: bool, lasting: bool, /) -> Image | None: ...
def call_fused(function: Callable[..., Any], *arguments: Any) -> Any: ...
def check_status(status: int, /) -> None: ...
def compiled(device: str, /) -> int: ...
def draw(program: list[Any], widths: list[int], sizes: Any, indices: Any, epoch: int, boxes: Any, box_counts: Any, /) -> tuple[bytes, ...]: ...
def encode_png(image: Image, /) -> bytes | None: ...
def gather(images: Iterable[Any], layout: str, lasting: bool, /) -> Any: ...
def list_devices() -> list[tuple[str, bytes, int, bool, bytes]]: ...
def multiply_channels(a: Any, m: Any, /) -> Any: ...
def operation_table() -> list[tuple[Any, ...]]: ...
def plan_counts() -> tuple[int, int]: ...
def read_file(name: bytes, data: bytes | bytearray | memoryview | None, part: str | None, level: int, raw: bool, nhw: bool, max_bytes: int, names: tuple[bytes, ...], at_least: tuple[int, int], /) -> tuple[Image, int]: ...
def record(function: Callable[..., Any], arguments: tuple[Any, ...], /) -> object: ...
def release_memory() -> None: ...
def replay(recording: object, arguments: tuple[Any, ...], out: Any, layout: _Layout | None, /) -> Any: ...
def run_expression(source: bytes, *arguments: Any) -> Any: ...
def get_num_threads() -> int: ...
def set_num_threads(threads: int, /) -> None: ...
def summary_field(records: tuple[bytes, int], name: str, /) -> tuple[bytes, str, int]: ...
def summary_header(records: tuple[bytes, int], /) -> tuple[DType, int, int]: ...
def summary_merge(*records: tuple[bytes, int]) -> bytes: ...
def synchronize() -> None: ...
def type_for_range(lowest: int, highest: int, /) -> DType: ...
def view_part(value: Any, /, *spans: tuple[int, int, int] | None) -> Any: ...
def viewer_path() -> tuple[str, str]: ...
def write_file(path: bytes | None, image: Image, format: str | None, quality: int, strip: bool, raw: bool, names: tuple[bytes, ...], /) -> bytes | None: ...

class Value:
    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any, /) -> Any: ...
    def astype(self, dtype: Any, *, copy: bool = True, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self: ...
    def clip(self, min: Any = None, max: Any = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self: ...
    def __eq__(self, other: object, /) -> Self: ...  # type: ignore[override]
    def __ne__(self, other: object, /) -> Self: ...  # type: ignore[override]
    def __pos__(self) -> Self: ...
    def __neg__(self) -> Self: ...
    def __abs__(self) -> Self: ...
    def __invert__(self) -> Self: ...
    def __matmul__(self, other: Any, /) -> Self: ...
    def __rmatmul__(self, other: Any, /) -> Self: ...
    def __add__(self, other: Any, /) -> Self: ...
    def __radd__(self, other: Any, /) -> Self: ...
    def __sub__(self, other: Any, /) -> Self: ...
    def __rsub__(self, other: Any, /) -> Self: ...
    def __mul__(self, other: Any, /) -> Self: ...
    def __rmul__(self, other: Any, /) -> Self: ...
    def __truediv__(self, other: Any, /) -> Self: ...
    def __rtruediv__(self, other: Any, /) -> Self: ...
    def __floordiv__(self, other: Any, /) -> Self: ...
    def __rfloordiv__(self, other: Any, /) -> Self: ...
    def __mod__(self, other: Any, /) -> Self: ...
    def __rmod__(self, other: Any, /) -> Self: ...
    def __pow__(self, other: Any, /) -> Self: ...
    def __rpow__(self, other: Any, /) -> Self: ...
    def __and__(self, other: Any, /) -> Self: ...
    def __rand__(self, other: Any, /) -> Self: ...
    def __or__(self, other: Any, /) -> Self: ...
    def __ror__(self, other: Any, /) -> Self: ...
    def __xor__(self, other: Any, /) -> Self: ...
    def __rxor__(self, other: Any, /) -> Self: ...
    def __lshift__(self, other: Any, /) -> Self: ...
    def __rlshift__(self, other: Any, /) -> Self: ...
    def __rshift__(self, other: Any, /) -> Self: ...
    def __rrshift__(self, other: Any, /) -> Self: ...
    def __lt__(self, other: Any, /) -> Self: ...
    def __le__(self, other: Any, /) -> Self: ...
    def __gt__(self, other: Any, /) -> Self: ...
    def __ge__(self, other: Any, /) -> Self: ...
    def add(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum. Integers never wrap: u8 + u8 is u16, and i64 saturates.'
    def sub(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The difference. Integers never wrap: u8 - u8 is i16.'
    def mul(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The product. It is never fused with an addition.'
    def div(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'True division, correctly rounded. 0 / 0 is NaN, for integers too.'
    def floor_div(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The quotient, rounded down, as in NumPy. It is exact on integers, where a divisor of 0 gives 0.'
    def mod(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The remainder of `a // b`, which has the sign of `b`. On integers, a divisor of 0 gives 0.'
    def neg(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The negation.'
    def abs(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The magnitude.'
    def sign(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        '-1, 0 or 1. A NaN stays NaN.'
    def absdiff(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The magnitude of the difference. Of two u8 images it is u8.'
    def square(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        '`a` times itself.'
    def floor(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Rounds down.'
    def ceil(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Rounds up.'
    def round(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Rounds to the nearest whole number, with ties to even.'
    def minimum(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The smaller operand. A NaN gives NaN, and -0 is below +0.'
    def maximum(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The larger operand. A NaN gives NaN, and +0 is above -0.'
    def clamp(self, lo: Any | None = None, hi: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The same as `minimum(maximum(a, lo), hi)`. Either bound may be left out.'
    def shift_left(self, count: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'An integer times 2 to the power of `count`, a plain integer.'
    def shift_right(self, count: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'An integer over 2 to the power of `count`, a plain integer, rounded down. It keeps the sign.'
    def pow(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        '`a` to the power of `b`, within 4 ulp, with the special cases of C.'
    def sqrt(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The square root, correctly rounded.'
    def exp(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'e to the power of `a`, within 2 ulp.'
    def log(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The natural logarithm, within 2 ulp.'
    def sin(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sine of `a` radians, within 4 ulp for magnitudes up to 1e5. Past that it is only sure to be from -1 to 1.'
    def cos(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The cosine of `a` radians, within 4 ulp for magnitudes up to 1e5. Past that it is only sure to be from -1 to 1.'
    def atan2(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The angle of the point (`b`, `a`), from -pi to pi, within 4 ulp, with the special cases of C.'
    def hypot(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The length of (`a`, `b`), within 2 ulp. The squares cannot overflow.'
    def tanh(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The hyperbolic tangent, within 4 ulp.'
    def sigmoid(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        '1 / (1 + exp(-a)), within 4 ulp.'
    def lt(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether `a` is below `b`. Integers are compared exactly with anything; beside a float image a scalar is rounded first. Only `!=` is true of a NaN.'
    def le(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether `a` is at most `b`.'
    def gt(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether `a` is above `b`.'
    def ge(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether `a` is at least `b`.'
    def eq(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether `a` equals `b`.'
    def ne(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether `a` differs from `b`.'
    def isnan(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether a sample is NaN.'
    def isfinite(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether a sample is neither NaN nor infinite.'
    def bit_and(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'And: bitwise on integers, logical on bools.'
    def bit_or(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Or: bitwise on integers, logical on bools.'
    def bit_xor(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Exclusive or: bitwise on integers, logical on bools.'
    def bit_not(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Not: bitwise on integers, logical on bools.'
    def where(self, x: Any, y: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        '`x` where `cond` is not zero, and `y` elsewhere.'
    def cast(self, type: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The same value in another type. To an integer it rounds ties to even and saturates, and NaN becomes 0. To a float it rounds once. To bool it is "not zero".'
    def convert(self, type: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "The same brightness in another type: white is 1.0 in floats, and in integers the type's maximum. An image with a white level of its own is scaled from that, even to the same type. The result is the true ratio, rounded as by `cast`."
    def reinterpret(self, type: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The same bits as another type, which cannot be bool. A pixel keeps its size in bytes, so four u8 channels are one u32, with the first channel lowest. More than four channels need a type of the same size.'
    def fill(self, value: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Every sample becomes `value`.'
    def replace(self, old: Any, new: Any, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Samples equal to `old` become `new`. An `old` of NaN matches NaN. With per="pixel", a pixel is replaced only if all its channels match.'
    def threshold(self, t: Any, below: Any | None = None, above: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Samples over `t` become `above`, and the rest `below`. A side that is left out stays as it is, and so does NaN.'
    def mask(self, m: Any, fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Keeps samples where `m` is not zero. The rest become `fill`, which is NaN in floats and 0 in integers unless it is given.'
    def keep(self, lo: Any, hi: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Samples outside [`lo`, `hi`] become NaN, so that statistics and resizes skip them.'
    def valid(self, nodata: Any = 0, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Samples equal to `nodata`, and infinities, become NaN: the missing readings of a sensor become holes.'
    def lut(self, table: Any, fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Looks each integer up in `table`, which may have any length. An index outside it gives `fill`, which is NaN in floats and 0 in integers unless it is given. A table with several columns has one for each channel, or turns one channel into that many. An image can be the table.'
    def gray(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'One channel: 0.299 R + 0.587 G + 0.114 B, added from left to right in floats, and exact with ties to even in integers. Alpha is ignored. Two channels are grey and alpha.'
    def rgb(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Three channels: grey is repeated, and alpha is dropped.'
    def rgba(self, alpha: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "Four channels. Alpha is `alpha` if that is given, else the image's own, else opaque. The result's alpha is straight, unless it is a premultiplied one that was kept."
    def channels(self, i: SupportsIndex | float, j: SupportsIndex | float | None = None, k: SupportsIndex | float | None = None, l: SupportsIndex | float | None = None, *more: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The channels with these indices, counted from 0, in this order. There may be any number of indices.'
    def merge(self, b: Any | None = None, c: Any | None = None, d: Any | None = None, *more: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The channels of any number of operands, one after another. More than four channels are stored, straight into their places if the result is an output, unless they are only picked, summed or averaged.'
    def to_srgb(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Floats in linear light, through the sRGB curve. Alpha is left alone. Nothing is clamped: the curve goes on above 1, and is a straight line below 0.'
    def from_srgb(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The inverse of `to_srgb`, which gives linear light.'
    def to_hsv(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Floats of RGB as hue, saturation and value, each from 0 to 1, as in scikit-image. A hole in one channel gives NaN in all three. A fourth channel is left alone.'
    def from_hsv(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The inverse of `to_hsv`. A hue outside 0 to 1 goes on round the circle.'
    def colormap(self, lo: Any | None = None, hi: Any | None = None, name: Literal['turbo', 'viridis', 'gray'] = "turbo", hole: Any = ..., *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "One channel as RGB: colour round(255 (a - `lo`) / (`hi` - `lo`)) of the 256 in the map, clamped. `lo` and `hi` are each image's minimum and maximum unless they are given; swap them to reverse the map. Holes get the colour `hole`."
    def from_nv12(self, uv: Any, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'RGB from the two u8 planes of an NV12 frame, within 1 of the true value. `uv` has half the width and height of `y`, rounded up, and two channels; or one channel, in which U and V alternate. Each chroma sample covers its 2x2 block. `matrix` and `range` have no defaults, as a guess gives wrong colours.'
    def from_i420(self, u: Any, v: Any, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'As `from_nv12`, from the three u8 planes of an I420 frame. `u` and `v` have one channel, and half the width and height of `y`, rounded up.'
    def from_yuyv(self, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'As `from_nv12`, from a packed YUYV frame, which is also called YUY2. `a` has an even width and two channels of u8: the first is Y, and in the second U and V alternate. Each chroma sample covers two pixels of its row.'
    def demosaic(self, pattern: Literal['rggb', 'bggr', 'grbg', 'gbrg'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'RGB from a Bayer mosaic: one channel of u8 or u16, at least 2x2. `pattern` has the colours of its top left 2x2 samples, row by row. A missing colour is the mean of the nearest two or four samples that have it, and a half rounds up. At the edges the mosaic is reflected.'
    def softmax(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "The exponential of each sample, as a share of their sum over the pixel's channels. -Inf gives 0. A NaN or +Inf makes the whole pixel NaN."
    def matmul(self, m: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "Each pixel's channels, as a row, times the matrix `m`, which has a row for each of them. The result has a channel for each column. A flat list is one column."
    def dot(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'One channel: the sum over the channels of `a * b`. Unlike `sum`, it does not skip holes.'
    def cross(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The cross product of two operands of three channels.'
    def outer(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Each channel of `a` times each of `b`. If `b` has K channels, channel i K + j is channel i of `a` times channel j of `b`.'
    def crop(self, x: SupportsIndex | float, y: SupportsIndex | float, width: SupportsIndex | float, height: SupportsIndex | float, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The rectangle whose top left is (`x`, `y`). It must be inside the image.'
    def flip_x(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Left and right swapped.'
    def flip_y(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Top and bottom swapped.'
    def transpose(self, *axes: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Rows and columns swapped.'
    def rot90(self, k: SupportsIndex | float = 1, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The image turned anticlockwise by `k` quarter turns, as in NumPy.'
    def coord_x(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "One channel that holds each pixel's column. It reads no memory."
    def coord_y(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "One channel that holds each pixel's row."
    def slice(self, axis: Literal['x', 'y', 'batch', 'channels'], start: SupportsIndex | float, count: SupportsIndex | float, step: SupportsIndex | float = 1, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        '`count` columns, rows, images or channels, from `start` on and `step` apart. The step may be negative. All must be inside the image.'
    def shift(self, dx: SupportsIndex | float, dy: SupportsIndex | float, fill: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sample at (x - `dx`, y - `dy`). Outside the image it comes from `border`, whose constant `fill` is NaN in floats and 0 in integers unless it is given.'
    def pad(self, left: SupportsIndex | float, top: SupportsIndex | float, right: SupportsIndex | float, bottom: SupportsIndex | float, fill: Any = 0, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The image with a border around it, which by default is `fill`.'
    def center_crop(self, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 0, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The rectangle of that size at the centre, as in torchvision: its offset is rounded with ties to even, and an image that is smaller is padded with `fill`.'
    def stack(self, *images: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Images or batches of one size, one after another, as a batch. Each is computed straight into its place if the stack is an output, so stack last.'
    def resize(self, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", align: Literal['center', 'origin', 'corners'] | None = None, antialias: bool = True, mask: Any | None = None, holes: Literal['skip', 'propagate'] = "skip", shorter: SupportsIndex | float | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The image at another size. Given only `width` or `height`, it keeps the shape, and rounds the other side to nearest. `shorter` sets the shorter side, and rounds the other down, as torchvision does. With s = input size / output size, output x looks at position p, which is (x + 1/2) s - 1/2 for "center", the default; x s for "origin", the default of "lower"; and x (in - 1) / (out - 1) for "corners". "nearest" and "lower" copy the sample at floor(p + 1/2) or at floor(p). "linear", "cubic" (Catmull-Rom) and "lanczos" (3 lobes) are stretched by s when shrinking, unless `antialias` is False. "area" is the mean over [x s, (x + 1) s). Taps outside the image, on a hole or off `mask` are dropped, and the rest scaled to sum to 1. With no weight left (for "cubic" and "lanczos", no more than 0.55) the result is NaN, or 0 in integers. With holes="propagate" it is so wherever a dropped tap in the image has a weight. Integers are rounded once and saturate; a bool is true above 1/2. Colour is weighed by straight alpha.'
    def letterbox(self, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 114, antialias: bool = False, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The image, as large as fits in that size, centred on `fill`. With r the smaller of the two ratios, it is a `resize` to (round(w r), round(h r)), and at least one pixel. The extra pixel of an odd margin goes right or below. For floats, `fill` must be given. Where the image has a white level of its own, the default `fill` is 114 / 255 of that.'
    def letterbox_map(self, width: SupportsIndex | float, height: SupportsIndex | float) -> tuple[float, float, float]:
        '[scale, left, top] of that `letterbox`, to map boxes back: its point (x, y) is ((x - left) / scale, (y - top) / scale) in `a`. It reads no pixels.'
    def crop_resize(self, boxes: Any, width: SupportsIndex | float, height: SupportsIndex | float, format: Literal['xywh', 'xyxy'] = "xywh", method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", antialias: bool = False, index: Any | None = None, isolate: bool = False, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'A batch of `boxes`, each cut from `a` and resized by one of `resize`\'s methods. Output x looks at left + (x + 1/2) box width / `width` - 1/2, or for "lower" at left + x box width / `width`, which stops at the image\'s edge. A box is (x, y, width, height), or with format="xyxy" (left, top, right, bottom), and may have fractions. One that is reversed gives a mirrored image, and one with a NaN gives NaN, or 0 in integers. With `antialias` or "area", the filter is stretched for the box, or for the image if that is smaller. Taps outside a box count, unless it is to be `isolate`d, as a crop is. Holes are skipped, and colour is weighed by straight alpha. `a` is one image, or a batch with one for each box, or else `index` says which image each box is in. An index on the device that is out of range counts as a NaN.'
    def remap(self, x: Any, y: Any, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The image at the positions (`x`, `y`), which are two images of one channel and give the size. The top left pixel\'s centre is (0, 0). "nearest" copies the sample at floor(p + 1/2), and "cubic" is Catmull-Rom. Outside the image it reads `border`, whose constant `fill` is NaN in floats and 0 in integers by default. Holes are left out and colour is weighed by straight alpha, as in `resize`. A position that is not finite gives `fill`, or its default under the other borders. Positions are f32, or f64 if one of the three images is.'
    def warp(self, matrix: Any, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, inverse: bool = False, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The image under an affine `matrix` of 2x3, or a perspective one of 3x3, at that size or else at its own. The matrix takes positions of `a` to those of the result, as in OpenCV, or with `inverse` the other way. A batch of matrices has one for each image. One that is singular or not finite gives `fill`. The rest is as in `remap`.'
    def rotate(self, degrees: Any, expand: bool = False, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The image turned anticlockwise about its centre. `degrees` may have a value for each image. With `expand` it must be a plain number, and the result is large enough for the whole image, as in Pillow. The rest is as in `remap`.'
    def scatter(self, x: Any, y: Any, width: SupportsIndex | float, height: SupportsIndex | float, combine: Literal['min', 'max'] = "min", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'A new image of that size, in which each finite sample of `a` goes to the pixel nearest to (`x`, `y`), which is floor(p + 1/2). Where several meet, the least wins, or with combine="max" the greatest, in each channel by itself. The other pixels are NaN, or 0 in integers. It registers depth to another camera.'
    def gaussian(self, sigma: Any, radius: SupportsIndex | float | None = None, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'A Gaussian blur, with sampled weights that add up to 1. `radius` is up to 1,023. It defaults to 3 `sigma`, rounded up, and must be given unless `sigma` is a plain number. Like every filter that takes a `mask`, it leaves out holes and samples off the mask, and rescales the other weights. A hole stays as it is, and a sample off the mask becomes NaN, or 0 in integers. Outside the image it reads `border`, whose constant `fill` is NaN in floats and 0 in integers by default.'
    def box(self, radius: SupportsIndex | float, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The mean of the square of that `radius`, which is up to 1,023.'
    def pyr_down(self, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The next level of a Gaussian pyramid, as in OpenCV: a blur by 1 4 6 4 1 each way, and then every other sample. The size rounds up.'
    def bilateral(self, radius: SupportsIndex | float, sigma_space: Any, sigma_range: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Smooths and keeps edges: the mean over the square of that `radius`, up to 15, with Gaussian weights on the distance and on the difference from the centre. The difference of several channels is their Euclidean distance. What is outside the image is skipped. So is a pixel with a hole in any channel, which stays as it is.'
    def erode(self, radius: SupportsIndex | float, shape: Literal['square', 'cross', 'disc'] = "square", mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The least sample within `radius`, which is up to 1,023. A disc is where dx * dx + dy * dy <= radius * radius. Colour under a straight alpha of 0 counts only where there is no other.'
    def dilate(self, radius: SupportsIndex | float, shape: Literal['square', 'cross', 'disc'] = "square", mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The greatest sample within `radius`, and otherwise as `erode`.'
    def fill_holes(self, radius: SupportsIndex | float, pick: Literal['max', 'min'] = "max", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Each hole takes the largest finite sample in the square of that `radius`, or with pick="min" the smallest, if there is one. In a depth frame the largest is the background, which is what a sensor\'s shadows hide.'
    def median_filter(self, radius: SupportsIndex | float, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The lower median of the square of that `radius`, which is up to 7. Colour under a straight alpha of 0 counts only in a square that has no other.'
    def decimate(self, n: SupportsIndex | float, mask: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The lower median of each `n` by `n` block, for `n` from 2 to 8, less holes and samples off `mask`. The size rounds up. An empty block is NaN, or 0 in integers. Unlike any average, it invents no depth between an object and the wall behind it. Colour under a straight alpha of 0 counts only in a block that has no other.'
    def correlate(self, kernel: Any, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum of the samples around each pixel, times the numbers of `kernel`. That is a list of rows or an image, whose sides are odd and at most 63; a flat list is one row. A hole in the window gives a hole.'
    def convolve(self, kernel: Any, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'As `correlate`, with the kernel flipped both ways.'
    def sobel(self, dx: SupportsIndex | float, dy: SupportsIndex | float, size: SupportsIndex | float = 3, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The derivative of order `dx` along x and `dy` along y, unscaled, as in OpenCV. `size` is 1, 3, 5 or 7. A hole under a weight that is not 0 gives a hole.'
    def laplacian(self, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "The sum of a sample's four neighbours, less four times the sample. A hole among those five gives a hole."
    def equalize(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Spreads each channel of each image evenly from 0 to 255, as Pillow and torchvision do. Alpha is left alone.'
    def draw_rects(self, rects: Any, color: Any, thickness: Any = 1, format: Literal['xywh', 'xyxy'] = "xywh", index: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Draws the outlines of `rects`, a list of (x, y, width, height), or with format="xyxy" of (left, top, right, bottom), whose far edges are outside. Floats are rounded, ties to even. `color` is one colour, or one for each rectangle; where they overlap, the later one wins. An outline grows inward with `thickness`, and -1 fills it. What falls outside the image is dropped. A rectangle with no area, or with a NaN, draws nothing. In place, it takes time for the outlines and not for the image. Every image of a batch gets every rectangle, unless `index` lists the image that each belongs to. An index outside the batch is an error where the host can see it, and else draws nothing.'
    def noise(self, seed: Any, kind: Literal['uniform', 'normal'] = "uniform", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Random samples in the shape of `a`, which is not read: uniform from 0 up to but not including 1, or with kind="normal" of mean 0 and deviation 1. A sample depends only on `seed`, its column, its row, its channel and its image\'s place in the batch, and is the same on every device. `seed` may be a statistic. If it has a value for each image then the place is left out, so an image gets the same noise however it is batched. The generator is Threefry-2x32-13.'
    def stats(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Stats:
        'count, nan, inf, nonzero, sum, mean, std, min, max, argmin, argmax, l1, l2 and linf, in one pass. Like every statistic, it gives a result for each channel of each image, skips holes (NaN and infinities), looks only where `mask` is not zero, and with `pool` leaves one channel, one image or both. With nothing to count, counts, `sum`, `l1` and `l2` are 0, positions are (-1, -1) and the rest are NaN. Some statistics take an `axis`. They then reduce along that alone, and give an image in which it has length 1.'
    @overload
    def count(self, axis: _Axes | _AxisName, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are finite. With per="pixel", how many pixels are finite, and on `mask`, in all their channels.'
    @overload
    def count(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'How many samples are finite. With per="pixel", how many pixels are finite, and on `mask`, in all their channels.'
    @overload
    def count(self, axis: None = None, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are finite. With per="pixel", how many pixels are finite, and on `mask`, in all their channels.'
    @overload
    def count_nan(self, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are NaN.'
    @overload
    def count_nan(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'How many samples are NaN.'
    @overload
    def count_nan(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are NaN.'
    @overload
    def count_inf(self, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are infinite.'
    @overload
    def count_inf(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'How many samples are infinite.'
    @overload
    def count_inf(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are infinite.'
    @overload
    def count_nonzero(self, axis: _Axes, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are not zero. Holes count, and -0 does not. With per="pixel", how many pixels have such a sample.'
    @overload
    def count_nonzero(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'How many samples are not zero. Holes count, and -0 does not. With per="pixel", how many pixels have such a sample.'
    @overload
    def count_nonzero(self, axis: None = None, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are not zero. Holes count, and -0 does not. With per="pixel", how many pixels have such a sample.'
    @overload
    def count_in_range(self, lo: Any, hi: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many finite samples are from `lo` to `hi`, both included.'
    @overload
    def count_in_range(self, lo: Any, hi: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'How many finite samples are from `lo` to `hi`, both included.'
    @overload
    def count_in_range(self, lo: Any, hi: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many finite samples are from `lo` to `hi`, both included.'
    @overload
    def fraction_below(self, t: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The finite samples under `t`, as a share of all the finite samples. `(a < t).mean()` would count each hole as a miss.'
    @overload
    def fraction_below(self, t: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The finite samples under `t`, as a share of all the finite samples. `(a < t).mean()` would count each hole as a miss.'
    @overload
    def fraction_below(self, t: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The finite samples under `t`, as a share of all the finite samples. `(a < t).mean()` would count each hole as a miss.'
    @overload
    def sum(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum: exact for integers of up to 32 bits, else taken in f64.'
    @overload
    def sum(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The sum: exact for integers of up to 32 bits, else taken in f64.'
    @overload
    def sum(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum: exact for integers of up to 32 bits, else taken in f64.'
    @overload
    def mean(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The mean.'
    @overload
    def mean(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The mean.'
    @overload
    def mean(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The mean.'
    @overload
    def std(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The standard deviation, dividing by the count. It is right to 1e-9 of itself, however large the mean.'
    @overload
    def std(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The standard deviation, dividing by the count. It is right to 1e-9 of itself, however large the mean.'
    @overload
    def std(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The standard deviation, dividing by the count. It is right to 1e-9 of itself, however large the mean.'
    @overload
    def l1(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum of magnitudes.'
    @overload
    def l1(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The sum of magnitudes.'
    @overload
    def l1(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum of magnitudes.'
    @overload
    def l2(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The root of the sum of squares.'
    @overload
    def l2(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The root of the sum of squares.'
    @overload
    def l2(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The root of the sum of squares.'
    @overload
    def linf(self, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The largest magnitude.'
    @overload
    def linf(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The largest magnitude.'
    @overload
    def linf(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The largest magnitude.'
    @overload
    def rms(self, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The root of the mean square.'
    @overload
    def rms(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The root of the mean square.'
    @overload
    def rms(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The root of the mean square.'
    @overload
    def min(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The smallest sample. Along an axis, integers with nothing to count give 0.'
    @overload
    def min(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The smallest sample. Along an axis, integers with nothing to count give 0.'
    @overload
    def min(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The smallest sample. Along an axis, integers with nothing to count give 0.'
    @overload
    def max(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The largest sample.'
    @overload
    def max(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The largest sample.'
    @overload
    def max(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The largest sample.'
    @overload
    def argmin(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The (x, y) of the smallest sample. A tie goes to the first by image, row, column and channel, and -0 ties with +0. Along an axis it is the index, or -1 if there is nothing to count.'
    @overload
    def argmin(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The (x, y) of the smallest sample. A tie goes to the first by image, row, column and channel, and -0 ties with +0. Along an axis it is the index, or -1 if there is nothing to count.'
    @overload
    def argmin(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The (x, y) of the smallest sample. A tie goes to the first by image, row, column and channel, and -0 ties with +0. Along an axis it is the index, or -1 if there is nothing to count.'
    @overload
    def argmax(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The (x, y) of the largest sample. Ties go as in `argmin`.'
    @overload
    def argmax(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The (x, y) of the largest sample. Ties go as in `argmin`.'
    @overload
    def argmax(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The (x, y) of the largest sample. Ties go as in `argmin`.'
    @overload
    def any(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether any finite sample is not zero.'
    @overload
    def any(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'Whether any finite sample is not zero.'
    @overload
    def any(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether any finite sample is not zero.'
    @overload
    def all(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether no sample is zero. It is true if there is nothing to count.'
    @overload
    def all(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'Whether no sample is zero. It is true if there is nothing to count.'
    @overload
    def all(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Whether no sample is zero. It is true if there is nothing to count.'
    @overload
    def median(self, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The middle sample, or halfway between the two in the middle. It is exact, and found by selection on the device.'
    @overload
    def median(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The middle sample, or halfway between the two in the middle. It is exact, and found by selection on the device.'
    @overload
    def median(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The middle sample, or halfway between the two in the middle. It is exact, and found by selection on the device.'
    @overload
    def quantile(self, q: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. A list of up to 1,024 gives a list, which is not an operand."
    @overload
    def quantile(self, q: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. A list of up to 1,024 gives a list, which is not an operand."
    @overload
    def quantile(self, q: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. A list of up to 1,024 gives a list, which is not an operand."
    def histogram(self, bins: Any | None = None, lo: Any | None = None, hi: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        "Counts in `bins` even bins from `lo` to `hi`, the last one closed, as in NumPy; samples outside are dropped. The edges are rounded to a float image's type. For u8 and u16 the default is a bin for each value; other types need all three arguments. There are at most 2^24 bins."
    @overload
    def ssim(self, b: Any, data_range: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The structural similarity of `a` to the reference `b`: the mean over all the Gaussian windows of 11 by 11, with a sigma of 1.5, that lie wholly inside the image. Variances divide by the count. `data_range` defaults to white, as `convert` has it. Holes of `b` and samples off `mask` are left out of each window, as are the windows centred on them. Any other hole in `a` makes the score NaN.'
    @overload
    def ssim(self, b: Any, data_range: Any | None = None, *, axis: _Axes, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The structural similarity of `a` to the reference `b`: the mean over all the Gaussian windows of 11 by 11, with a sigma of 1.5, that lie wholly inside the image. Variances divide by the count. `data_range` defaults to white, as `convert` has it. Holes of `b` and samples off `mask` are left out of each window, as are the windows centred on them. Any other hole in `a` makes the score NaN.'
    @overload
    def psnr(self, b: Any, data_range: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The peak signal-to-noise ratio of `a` to the reference `b`, in decibels. It is infinite for equal images. `data_range` and holes are as in `ssim`.'
    @overload
    def psnr(self, b: Any, data_range: Any | None = None, *, axis: _Axes, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The peak signal-to-noise ratio of `a` to the reference `b`, in decibels. It is infinite for equal images. `data_range` and holes are as in `ssim`.'
def add(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum. Integers never wrap: u8 + u8 is u16, and i64 saturates.'
def sub(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The difference. Integers never wrap: u8 - u8 is i16.'
def mul(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The product. It is never fused with an addition.'
def div(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'True division, correctly rounded. 0 / 0 is NaN, for integers too.'
def floor_div(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The quotient, rounded down, as in NumPy. It is exact on integers, where a divisor of 0 gives 0.'
def mod(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The remainder of `a // b`, which has the sign of `b`. On integers, a divisor of 0 gives 0.'
def neg(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The negation.'
def abs(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The magnitude.'
def sign(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    '-1, 0 or 1. A NaN stays NaN.'
def absdiff(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The magnitude of the difference. Of two u8 images it is u8.'
def square(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    '`a` times itself.'
def floor(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Rounds down.'
def ceil(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Rounds up.'
def round(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Rounds to the nearest whole number, with ties to even.'
def minimum(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The smaller operand. A NaN gives NaN, and -0 is below +0.'
def maximum(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The larger operand. A NaN gives NaN, and +0 is above -0.'
def clamp(a: Any, lo: Any | None = None, hi: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The same as `minimum(maximum(a, lo), hi)`. Either bound may be left out.'
def shift_left(a: Any, count: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'An integer times 2 to the power of `count`, a plain integer.'
def shift_right(a: Any, count: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'An integer over 2 to the power of `count`, a plain integer, rounded down. It keeps the sign.'
def pow(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    '`a` to the power of `b`, within 4 ulp, with the special cases of C.'
def sqrt(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The square root, correctly rounded.'
def exp(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'e to the power of `a`, within 2 ulp.'
def log(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The natural logarithm, within 2 ulp.'
def sin(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sine of `a` radians, within 4 ulp for magnitudes up to 1e5. Past that it is only sure to be from -1 to 1.'
def cos(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The cosine of `a` radians, within 4 ulp for magnitudes up to 1e5. Past that it is only sure to be from -1 to 1.'
def atan2(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The angle of the point (`b`, `a`), from -pi to pi, within 4 ulp, with the special cases of C.'
def hypot(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The length of (`a`, `b`), within 2 ulp. The squares cannot overflow.'
def tanh(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The hyperbolic tangent, within 4 ulp.'
def sigmoid(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    '1 / (1 + exp(-a)), within 4 ulp.'
def lt(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether `a` is below `b`. Integers are compared exactly with anything; beside a float image a scalar is rounded first. Only `!=` is true of a NaN.'
def le(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether `a` is at most `b`.'
def gt(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether `a` is above `b`.'
def ge(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether `a` is at least `b`.'
def eq(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether `a` equals `b`.'
def ne(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether `a` differs from `b`.'
def isnan(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether a sample is NaN.'
def isfinite(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether a sample is neither NaN nor infinite.'
def bit_and(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'And: bitwise on integers, logical on bools.'
def bit_or(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Or: bitwise on integers, logical on bools.'
def bit_xor(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Exclusive or: bitwise on integers, logical on bools.'
def bit_not(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Not: bitwise on integers, logical on bools.'
def where(cond: Any, x: Any, y: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    '`x` where `cond` is not zero, and `y` elsewhere.'
def cast(a: Any, type: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The same value in another type. To an integer it rounds ties to even and saturates, and NaN becomes 0. To a float it rounds once. To bool it is "not zero".'
def convert(a: Any, type: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "The same brightness in another type: white is 1.0 in floats, and in integers the type's maximum. An image with a white level of its own is scaled from that, even to the same type. The result is the true ratio, rounded as by `cast`."
def reinterpret(a: Any, type: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The same bits as another type, which cannot be bool. A pixel keeps its size in bytes, so four u8 channels are one u32, with the first channel lowest. More than four channels need a type of the same size.'
def fill(a: Any, value: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Every sample becomes `value`.'
def replace(a: Any, old: Any, new: Any, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Samples equal to `old` become `new`. An `old` of NaN matches NaN. With per="pixel", a pixel is replaced only if all its channels match.'
def threshold(a: Any, t: Any, below: Any | None = None, above: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Samples over `t` become `above`, and the rest `below`. A side that is left out stays as it is, and so does NaN.'
def mask(a: Any, m: Any, fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Keeps samples where `m` is not zero. The rest become `fill`, which is NaN in floats and 0 in integers unless it is given.'
def keep(a: Any, lo: Any, hi: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Samples outside [`lo`, `hi`] become NaN, so that statistics and resizes skip them.'
def valid(a: Any, nodata: Any = 0, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Samples equal to `nodata`, and infinities, become NaN: the missing readings of a sensor become holes.'
def lut(a: Any, table: Any, fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Looks each integer up in `table`, which may have any length. An index outside it gives `fill`, which is NaN in floats and 0 in integers unless it is given. A table with several columns has one for each channel, or turns one channel into that many. An image can be the table.'
def gray(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'One channel: 0.299 R + 0.587 G + 0.114 B, added from left to right in floats, and exact with ties to even in integers. Alpha is ignored. Two channels are grey and alpha.'
def rgb(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Three channels: grey is repeated, and alpha is dropped.'
def rgba(a: Any, alpha: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "Four channels. Alpha is `alpha` if that is given, else the image's own, else opaque. The result's alpha is straight, unless it is a premultiplied one that was kept."
def channels(a: Any, i: SupportsIndex | float, j: SupportsIndex | float | None = None, k: SupportsIndex | float | None = None, l: SupportsIndex | float | None = None, *more: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The channels with these indices, counted from 0, in this order. There may be any number of indices.'
def merge(a: Any, b: Any | None = None, c: Any | None = None, d: Any | None = None, *more: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The channels of any number of operands, one after another. More than four channels are stored, straight into their places if the result is an output, unless they are only picked, summed or averaged.'
def to_srgb(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Floats in linear light, through the sRGB curve. Alpha is left alone. Nothing is clamped: the curve goes on above 1, and is a straight line below 0.'
def from_srgb(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The inverse of `to_srgb`, which gives linear light.'
def to_hsv(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Floats of RGB as hue, saturation and value, each from 0 to 1, as in scikit-image. A hole in one channel gives NaN in all three. A fourth channel is left alone.'
def from_hsv(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The inverse of `to_hsv`. A hue outside 0 to 1 goes on round the circle.'
def colormap(a: Any, lo: Any | None = None, hi: Any | None = None, name: Literal['turbo', 'viridis', 'gray'] = "turbo", hole: Any = ..., *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "One channel as RGB: colour round(255 (a - `lo`) / (`hi` - `lo`)) of the 256 in the map, clamped. `lo` and `hi` are each image's minimum and maximum unless they are given; swap them to reverse the map. Holes get the colour `hole`."
def from_nv12(y: Any, uv: Any, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'RGB from the two u8 planes of an NV12 frame, within 1 of the true value. `uv` has half the width and height of `y`, rounded up, and two channels; or one channel, in which U and V alternate. Each chroma sample covers its 2x2 block. `matrix` and `range` have no defaults, as a guess gives wrong colours.'
def from_i420(y: Any, u: Any, v: Any, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'As `from_nv12`, from the three u8 planes of an I420 frame. `u` and `v` have one channel, and half the width and height of `y`, rounded up.'
def from_yuyv(a: Any, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'As `from_nv12`, from a packed YUYV frame, which is also called YUY2. `a` has an even width and two channels of u8: the first is Y, and in the second U and V alternate. Each chroma sample covers two pixels of its row.'
def demosaic(a: Any, pattern: Literal['rggb', 'bggr', 'grbg', 'gbrg'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'RGB from a Bayer mosaic: one channel of u8 or u16, at least 2x2. `pattern` has the colours of its top left 2x2 samples, row by row. A missing colour is the mean of the nearest two or four samples that have it, and a half rounds up. At the edges the mosaic is reflected.'
def softmax(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "The exponential of each sample, as a share of their sum over the pixel's channels. -Inf gives 0. A NaN or +Inf makes the whole pixel NaN."
def matmul(a: Any, m: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "Each pixel's channels, as a row, times the matrix `m`, which has a row for each of them. The result has a channel for each column. A flat list is one column."
def dot(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'One channel: the sum over the channels of `a * b`. Unlike `sum`, it does not skip holes.'
def cross(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The cross product of two operands of three channels.'
def outer(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Each channel of `a` times each of `b`. If `b` has K channels, channel i K + j is channel i of `a` times channel j of `b`.'
def crop(a: Any, x: SupportsIndex | float, y: SupportsIndex | float, width: SupportsIndex | float, height: SupportsIndex | float, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The rectangle whose top left is (`x`, `y`). It must be inside the image.'
def flip_x(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Left and right swapped.'
def flip_y(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Top and bottom swapped.'
def transpose(a: Any, *axes: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Rows and columns swapped.'
def rot90(a: Any, k: SupportsIndex | float = 1, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The image turned anticlockwise by `k` quarter turns, as in NumPy.'
def coord_x(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "One channel that holds each pixel's column. It reads no memory."
def coord_y(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "One channel that holds each pixel's row."
def slice(a: Any, axis: Literal['x', 'y', 'batch', 'channels'], start: SupportsIndex | float, count: SupportsIndex | float, step: SupportsIndex | float = 1, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    '`count` columns, rows, images or channels, from `start` on and `step` apart. The step may be negative. All must be inside the image.'
def shift(a: Any, dx: SupportsIndex | float, dy: SupportsIndex | float, fill: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sample at (x - `dx`, y - `dy`). Outside the image it comes from `border`, whose constant `fill` is NaN in floats and 0 in integers unless it is given.'
def pad(a: Any, left: SupportsIndex | float, top: SupportsIndex | float, right: SupportsIndex | float, bottom: SupportsIndex | float, fill: Any = 0, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The image with a border around it, which by default is `fill`.'
def center_crop(a: Any, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 0, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The rectangle of that size at the centre, as in torchvision: its offset is rounded with ties to even, and an image that is smaller is padded with `fill`.'
def stack(*images: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Images or batches of one size, one after another, as a batch. Each is computed straight into its place if the stack is an output, so stack last.'
def resize(a: Any, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", align: Literal['center', 'origin', 'corners'] | None = None, antialias: bool = True, mask: Any | None = None, holes: Literal['skip', 'propagate'] = "skip", shorter: SupportsIndex | float | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The image at another size. Given only `width` or `height`, it keeps the shape, and rounds the other side to nearest. `shorter` sets the shorter side, and rounds the other down, as torchvision does. With s = input size / output size, output x looks at position p, which is (x + 1/2) s - 1/2 for "center", the default; x s for "origin", the default of "lower"; and x (in - 1) / (out - 1) for "corners". "nearest" and "lower" copy the sample at floor(p + 1/2) or at floor(p). "linear", "cubic" (Catmull-Rom) and "lanczos" (3 lobes) are stretched by s when shrinking, unless `antialias` is False. "area" is the mean over [x s, (x + 1) s). Taps outside the image, on a hole or off `mask` are dropped, and the rest scaled to sum to 1. With no weight left (for "cubic" and "lanczos", no more than 0.55) the result is NaN, or 0 in integers. With holes="propagate" it is so wherever a dropped tap in the image has a weight. Integers are rounded once and saturate; a bool is true above 1/2. Colour is weighed by straight alpha.'
def letterbox(a: Any, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 114, antialias: bool = False, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The image, as large as fits in that size, centred on `fill`. With r the smaller of the two ratios, it is a `resize` to (round(w r), round(h r)), and at least one pixel. The extra pixel of an odd margin goes right or below. For floats, `fill` must be given. Where the image has a white level of its own, the default `fill` is 114 / 255 of that.'
def letterbox_map(a: Any, width: SupportsIndex | float, height: SupportsIndex | float) -> tuple[float, float, float]:
    '[scale, left, top] of that `letterbox`, to map boxes back: its point (x, y) is ((x - left) / scale, (y - top) / scale) in `a`. It reads no pixels.'
def crop_resize(a: Any, boxes: Any, width: SupportsIndex | float, height: SupportsIndex | float, format: Literal['xywh', 'xyxy'] = "xywh", method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", antialias: bool = False, index: Any | None = None, isolate: bool = False, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'A batch of `boxes`, each cut from `a` and resized by one of `resize`\'s methods. Output x looks at left + (x + 1/2) box width / `width` - 1/2, or for "lower" at left + x box width / `width`, which stops at the image\'s edge. A box is (x, y, width, height), or with format="xyxy" (left, top, right, bottom), and may have fractions. One that is reversed gives a mirrored image, and one with a NaN gives NaN, or 0 in integers. With `antialias` or "area", the filter is stretched for the box, or for the image if that is smaller. Taps outside a box count, unless it is to be `isolate`d, as a crop is. Holes are skipped, and colour is weighed by straight alpha. `a` is one image, or a batch with one for each box, or else `index` says which image each box is in. An index on the device that is out of range counts as a NaN.'
def remap(a: Any, x: Any, y: Any, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The image at the positions (`x`, `y`), which are two images of one channel and give the size. The top left pixel\'s centre is (0, 0). "nearest" copies the sample at floor(p + 1/2), and "cubic" is Catmull-Rom. Outside the image it reads `border`, whose constant `fill` is NaN in floats and 0 in integers by default. Holes are left out and colour is weighed by straight alpha, as in `resize`. A position that is not finite gives `fill`, or its default under the other borders. Positions are f32, or f64 if one of the three images is.'
def warp(a: Any, matrix: Any, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, inverse: bool = False, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The image under an affine `matrix` of 2x3, or a perspective one of 3x3, at that size or else at its own. The matrix takes positions of `a` to those of the result, as in OpenCV, or with `inverse` the other way. A batch of matrices has one for each image. One that is singular or not finite gives `fill`. The rest is as in `remap`.'
def rotate(a: Any, degrees: Any, expand: bool = False, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The image turned anticlockwise about its centre. `degrees` may have a value for each image. With `expand` it must be a plain number, and the result is large enough for the whole image, as in Pillow. The rest is as in `remap`.'
def scatter(a: Any, x: Any, y: Any, width: SupportsIndex | float, height: SupportsIndex | float, combine: Literal['min', 'max'] = "min", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'A new image of that size, in which each finite sample of `a` goes to the pixel nearest to (`x`, `y`), which is floor(p + 1/2). Where several meet, the least wins, or with combine="max" the greatest, in each channel by itself. The other pixels are NaN, or 0 in integers. It registers depth to another camera.'
def gaussian(a: Any, sigma: Any, radius: SupportsIndex | float | None = None, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'A Gaussian blur, with sampled weights that add up to 1. `radius` is up to 1,023. It defaults to 3 `sigma`, rounded up, and must be given unless `sigma` is a plain number. Like every filter that takes a `mask`, it leaves out holes and samples off the mask, and rescales the other weights. A hole stays as it is, and a sample off the mask becomes NaN, or 0 in integers. Outside the image it reads `border`, whose constant `fill` is NaN in floats and 0 in integers by default.'
def box(a: Any, radius: SupportsIndex | float, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The mean of the square of that `radius`, which is up to 1,023.'
def pyr_down(a: Any, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The next level of a Gaussian pyramid, as in OpenCV: a blur by 1 4 6 4 1 each way, and then every other sample. The size rounds up.'
def bilateral(a: Any, radius: SupportsIndex | float, sigma_space: Any, sigma_range: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Smooths and keeps edges: the mean over the square of that `radius`, up to 15, with Gaussian weights on the distance and on the difference from the centre. The difference of several channels is their Euclidean distance. What is outside the image is skipped. So is a pixel with a hole in any channel, which stays as it is.'
def erode(a: Any, radius: SupportsIndex | float, shape: Literal['square', 'cross', 'disc'] = "square", mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The least sample within `radius`, which is up to 1,023. A disc is where dx * dx + dy * dy <= radius * radius. Colour under a straight alpha of 0 counts only where there is no other.'
def dilate(a: Any, radius: SupportsIndex | float, shape: Literal['square', 'cross', 'disc'] = "square", mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The greatest sample within `radius`, and otherwise as `erode`.'
def fill_holes(a: Any, radius: SupportsIndex | float, pick: Literal['max', 'min'] = "max", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Each hole takes the largest finite sample in the square of that `radius`, or with pick="min" the smallest, if there is one. In a depth frame the largest is the background, which is what a sensor\'s shadows hide.'
def median_filter(a: Any, radius: SupportsIndex | float, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The lower median of the square of that `radius`, which is up to 7. Colour under a straight alpha of 0 counts only in a square that has no other.'
def decimate(a: Any, n: SupportsIndex | float, mask: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The lower median of each `n` by `n` block, for `n` from 2 to 8, less holes and samples off `mask`. The size rounds up. An empty block is NaN, or 0 in integers. Unlike any average, it invents no depth between an object and the wall behind it. Colour under a straight alpha of 0 counts only in a block that has no other.'
def correlate(a: Any, kernel: Any, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum of the samples around each pixel, times the numbers of `kernel`. That is a list of rows or an image, whose sides are odd and at most 63; a flat list is one row. A hole in the window gives a hole.'
def convolve(a: Any, kernel: Any, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'As `correlate`, with the kernel flipped both ways.'
def sobel(a: Any, dx: SupportsIndex | float, dy: SupportsIndex | float, size: SupportsIndex | float = 3, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The derivative of order `dx` along x and `dy` along y, unscaled, as in OpenCV. `size` is 1, 3, 5 or 7. A hole under a weight that is not 0 gives a hole.'
def laplacian(a: Any, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "The sum of a sample's four neighbours, less four times the sample. A hole among those five gives a hole."
def equalize(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Spreads each channel of each image evenly from 0 to 255, as Pillow and torchvision do. Alpha is left alone.'
def draw_rects(a: Any, rects: Any, color: Any, thickness: Any = 1, format: Literal['xywh', 'xyxy'] = "xywh", index: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Draws the outlines of `rects`, a list of (x, y, width, height), or with format="xyxy" of (left, top, right, bottom), whose far edges are outside. Floats are rounded, ties to even. `color` is one colour, or one for each rectangle; where they overlap, the later one wins. An outline grows inward with `thickness`, and -1 fills it. What falls outside the image is dropped. A rectangle with no area, or with a NaN, draws nothing. In place, it takes time for the outlines and not for the image. Every image of a batch gets every rectangle, unless `index` lists the image that each belongs to. An index outside the batch is an error where the host can see it, and else draws nothing.'
def noise(a: Any, seed: Any, kind: Literal['uniform', 'normal'] = "uniform", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Random samples in the shape of `a`, which is not read: uniform from 0 up to but not including 1, or with kind="normal" of mean 0 and deviation 1. A sample depends only on `seed`, its column, its row, its channel and its image\'s place in the batch, and is the same on every device. `seed` may be a statistic. If it has a value for each image then the place is left out, so an image gets the same noise however it is batched. The generator is Threefry-2x32-13.'
def stats(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Stats:
    'count, nan, inf, nonzero, sum, mean, std, min, max, argmin, argmax, l1, l2 and linf, in one pass. Like every statistic, it gives a result for each channel of each image, skips holes (NaN and infinities), looks only where `mask` is not zero, and with `pool` leaves one channel, one image or both. With nothing to count, counts, `sum`, `l1` and `l2` are 0, positions are (-1, -1) and the rest are NaN. Some statistics take an `axis`. They then reduce along that alone, and give an image in which it has length 1.'
@overload
def count(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are finite. With per="pixel", how many pixels are finite, and on `mask`, in all their channels.'
@overload
def count(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'How many samples are finite. With per="pixel", how many pixels are finite, and on `mask`, in all their channels.'
@overload
def count(a: Any, axis: None = None, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are finite. With per="pixel", how many pixels are finite, and on `mask`, in all their channels.'
@overload
def count_nan(a: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are NaN.'
@overload
def count_nan(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'How many samples are NaN.'
@overload
def count_nan(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are NaN.'
@overload
def count_inf(a: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are infinite.'
@overload
def count_inf(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'How many samples are infinite.'
@overload
def count_inf(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are infinite.'
@overload
def count_nonzero(a: Any, axis: _Axes, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are not zero. Holes count, and -0 does not. With per="pixel", how many pixels have such a sample.'
@overload
def count_nonzero(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'How many samples are not zero. Holes count, and -0 does not. With per="pixel", how many pixels have such a sample.'
@overload
def count_nonzero(a: Any, axis: None = None, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are not zero. Holes count, and -0 does not. With per="pixel", how many pixels have such a sample.'
@overload
def count_in_range(a: Any, lo: Any, hi: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many finite samples are from `lo` to `hi`, both included.'
@overload
def count_in_range(a: Any, lo: Any, hi: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'How many finite samples are from `lo` to `hi`, both included.'
@overload
def count_in_range(a: Any, lo: Any, hi: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many finite samples are from `lo` to `hi`, both included.'
@overload
def fraction_below(a: Any, t: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The finite samples under `t`, as a share of all the finite samples. `(a < t).mean()` would count each hole as a miss.'
@overload
def fraction_below(a: Any, t: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The finite samples under `t`, as a share of all the finite samples. `(a < t).mean()` would count each hole as a miss.'
@overload
def fraction_below(a: Any, t: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The finite samples under `t`, as a share of all the finite samples. `(a < t).mean()` would count each hole as a miss.'
@overload
def sum(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum: exact for integers of up to 32 bits, else taken in f64.'
@overload
def sum(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The sum: exact for integers of up to 32 bits, else taken in f64.'
@overload
def sum(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum: exact for integers of up to 32 bits, else taken in f64.'
@overload
def mean(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The mean.'
@overload
def mean(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The mean.'
@overload
def mean(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The mean.'
@overload
def std(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The standard deviation, dividing by the count. It is right to 1e-9 of itself, however large the mean.'
@overload
def std(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The standard deviation, dividing by the count. It is right to 1e-9 of itself, however large the mean.'
@overload
def std(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The standard deviation, dividing by the count. It is right to 1e-9 of itself, however large the mean.'
@overload
def l1(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum of magnitudes.'
@overload
def l1(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The sum of magnitudes.'
@overload
def l1(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum of magnitudes.'
@overload
def l2(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The root of the sum of squares.'
@overload
def l2(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The root of the sum of squares.'
@overload
def l2(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The root of the sum of squares.'
@overload
def linf(a: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The largest magnitude.'
@overload
def linf(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The largest magnitude.'
@overload
def linf(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The largest magnitude.'
@overload
def rms(a: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The root of the mean square.'
@overload
def rms(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The root of the mean square.'
@overload
def rms(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The root of the mean square.'
@overload
def min(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The smallest sample. Along an axis, integers with nothing to count give 0.'
@overload
def min(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The smallest sample. Along an axis, integers with nothing to count give 0.'
@overload
def min(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The smallest sample. Along an axis, integers with nothing to count give 0.'
@overload
def max(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The largest sample.'
@overload
def max(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The largest sample.'
@overload
def max(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The largest sample.'
@overload
def argmin(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The (x, y) of the smallest sample. A tie goes to the first by image, row, column and channel, and -0 ties with +0. Along an axis it is the index, or -1 if there is nothing to count.'
@overload
def argmin(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The (x, y) of the smallest sample. A tie goes to the first by image, row, column and channel, and -0 ties with +0. Along an axis it is the index, or -1 if there is nothing to count.'
@overload
def argmin(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The (x, y) of the smallest sample. A tie goes to the first by image, row, column and channel, and -0 ties with +0. Along an axis it is the index, or -1 if there is nothing to count.'
@overload
def argmax(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The (x, y) of the largest sample. Ties go as in `argmin`.'
@overload
def argmax(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The (x, y) of the largest sample. Ties go as in `argmin`.'
@overload
def argmax(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The (x, y) of the largest sample. Ties go as in `argmin`.'
@overload
def any(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether any finite sample is not zero.'
@overload
def any(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'Whether any finite sample is not zero.'
@overload
def any(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether any finite sample is not zero.'
@overload
def all(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether no sample is zero. It is true if there is nothing to count.'
@overload
def all(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'Whether no sample is zero. It is true if there is nothing to count.'
@overload
def all(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Whether no sample is zero. It is true if there is nothing to count.'
@overload
def median(a: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The middle sample, or halfway between the two in the middle. It is exact, and found by selection on the device.'
@overload
def median(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The middle sample, or halfway between the two in the middle. It is exact, and found by selection on the device.'
@overload
def median(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The middle sample, or halfway between the two in the middle. It is exact, and found by selection on the device.'
@overload
def quantile(a: Any, q: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. A list of up to 1,024 gives a list, which is not an operand."
@overload
def quantile(a: Any, q: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. A list of up to 1,024 gives a list, which is not an operand."
@overload
def quantile(a: Any, q: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. A list of up to 1,024 gives a list, which is not an operand."
def histogram(a: Any, bins: Any | None = None, lo: Any | None = None, hi: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    "Counts in `bins` even bins from `lo` to `hi`, the last one closed, as in NumPy; samples outside are dropped. The edges are rounded to a float image's type. For u8 and u16 the default is a bin for each value; other types need all three arguments. There are at most 2^24 bins."
@overload
def ssim(a: Any, b: Any, data_range: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The structural similarity of `a` to the reference `b`: the mean over all the Gaussian windows of 11 by 11, with a sigma of 1.5, that lie wholly inside the image. Variances divide by the count. `data_range` defaults to white, as `convert` has it. Holes of `b` and samples off `mask` are left out of each window, as are the windows centred on them. Any other hole in `a` makes the score NaN.'
@overload
def ssim(a: Any, b: Any, data_range: Any | None = None, *, axis: _Axes, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The structural similarity of `a` to the reference `b`: the mean over all the Gaussian windows of 11 by 11, with a sigma of 1.5, that lie wholly inside the image. Variances divide by the count. `data_range` defaults to white, as `convert` has it. Holes of `b` and samples off `mask` are left out of each window, as are the windows centred on them. Any other hole in `a` makes the score NaN.'
@overload
def psnr(a: Any, b: Any, data_range: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The peak signal-to-noise ratio of `a` to the reference `b`, in decibels. It is infinite for equal images. `data_range` and holes are as in `ssim`.'
@overload
def psnr(a: Any, b: Any, data_range: Any | None = None, *, axis: _Axes, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The peak signal-to-noise ratio of `a` to the reference `b`, in decibels. It is infinite for equal images. `data_range` and holes are as in `ssim`.'
