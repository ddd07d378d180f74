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
        'Resizes the image. Given only `width` or `height`, it keeps the aspect ratio and rounds the other side to the nearest pixel. `shorter` sets the shorter side and rounds the other down, as torchvision does.\n`align` decides the input position p of output pixel x. With s = input size / output size, p is (x + 1/2) s - 1/2 for "center", x s for "origin", and x (in - 1) / (out - 1) for "corners". The default is "origin" for the method "lower", and "center" for the others.\n"nearest" copies the sample at floor(p + 1/2), and "lower" copies the one at floor(p). "area" is the mean over [x s, (x + 1) s). "linear", "cubic" (Catmull-Rom) and "lanczos" (3 lobes) widen their filter by s when shrinking, unless `antialias` is False.\nTaps that fall outside the image, on a hole or where `mask` is zero are dropped, and the other weights are rescaled to sum to 1. If no weight is left (for "cubic" and "lanczos", no more than 0.55), the result is NaN, or 0 in integers. With holes="propagate", that also happens wherever a hole or a masked sample would have had a weight.\nIntegers are rounded once and saturate, and a bool is true above 1/2. Colour is weighted by straight alpha.'
    def letterbox(self, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 114, antialias: bool = False, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:  # type: ignore[override, unused-ignore]
        'Resizes the image to fit in `width` by `height` with its aspect ratio kept, and centres it on a background of `fill`. If r is the smaller of the two ratios, a w by h image is resized to (round(w r), round(h r)), and to at least one pixel. The extra pixel of an odd margin goes to the right or below. For floats, `fill` must be given. For an image with a white level of its own, the default `fill` is 114 / 255 of that level.'
    def crop_resize(self, boxes: Any, width: SupportsIndex | float, height: SupportsIndex | float, format: Literal['xywh', 'xyxy'] = "xywh", method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", antialias: bool = False, index: Any | None = None, isolate: bool = False, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:  # type: ignore[override, unused-ignore]
        'Cuts each of `boxes` from `a` and resizes it by one of `resize`\'s methods, which gives a batch. A box is (x, y, width, height), or (left, top, right, bottom) with format="xyxy", and may have fractions. A reversed box gives a mirrored image, and a box with a NaN gives NaN, or 0 in integers.\n`a` is one image, or a batch with an image for each box. For any other batch, `index` says which image each box is in. An index on the device that is out of range gives the same result as a box with a NaN.\nOutput pixel x is sampled at left + (x + 1/2) * box width / `width` - 1/2, or for "lower" at left + x * box width / `width`, and that position is clamped to the image. With `antialias` or "area", the filter is widened to suit the size of the box, or of the image if that is smaller. The filter also reads pixels just outside the box, unless `isolate` is True, which acts as if the box were cropped first. Holes are skipped, and colour is weighted by straight alpha.'
    def remap(self, x: Any, y: Any, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:  # type: ignore[override, unused-ignore]
        'Samples the image at the positions in `x` and `y`, which are two images of one channel and give the result its size. The top left pixel\'s centre is (0, 0). "nearest" copies the sample at floor(p + 1/2), and "cubic" is Catmull-Rom. Positions are f32, or f64 if any of the three images is f64.\nSamples outside the image come from `border`. A constant border has the value `fill`, which by default is NaN in floats and 0 in integers. A position that is not finite gives `fill`, or that default if the border is not constant. Holes are left out and colour is weighted by straight alpha, as in `resize`.'
    def warp(self, matrix: Any, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, inverse: bool = False, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Any:  # type: ignore[override, unused-ignore]
        "Transforms the image by a 2x3 affine or a 3x3 perspective `matrix`. The result's size defaults to that of `a`. The matrix maps positions in `a` to positions in the result, as in OpenCV, or the other way with `inverse`. Give a batch of matrices to use one for each image. A matrix that is singular or not finite gives `fill`. Sampling and borders are as in `remap`."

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
def stop_on(flag: bytearray, /) -> None: ...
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
        'The sum. Integers never wrap: u8 + u8 is u16, and a sum beyond i64 saturates.'
    def sub(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The difference. Integers never wrap: u8 - u8 is i16.'
    def mul(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The product. It is rounded by itself, and never merged with an addition into a fused multiply-add.'
    def div(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'True division, correctly rounded. 0 / 0 is NaN, for integers too.'
    def floor_div(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The quotient, rounded down, as in NumPy. It is exact on integers, where a divisor of 0 gives 0.'
    def mod(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The remainder of `a // b`, which has the sign of `b`. On integers, a divisor of 0 gives 0.'
    def neg(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The negation.'
    def abs(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The absolute value.'
    def sign(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sign: -1, 0 or 1. A NaN stays NaN.'
    def absdiff(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The absolute difference. For two u8 images it is u8.'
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
        'Multiplies integers by 2 to the power of `count`, which must be a plain integer.'
    def shift_right(self, count: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Divides integers by 2 to the power of `count`, which must be a plain integer, and rounds down. The sign is kept.'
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
        'Whether `a` is below `b`. In every comparison, an integer image is compared exactly, while a scalar is rounded first if the image is a float one. A comparison with NaN is false, except for `!=`.'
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
        'Changes the type and keeps the values. A cast to an integer type rounds ties to even, saturates, and turns NaN into 0. A cast to a float type rounds once. A cast to bool is true wherever the sample is not zero.'
    def convert(self, type: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "Changes the type and keeps the brightness. White is 1.0 in floats and the type's maximum in integers, so u8 255 becomes f32 1.0. An image with a white level of its own is scaled from that level, even if the type does not change. The exact ratio is rounded as by `cast`."
    def reinterpret(self, type: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Reads the same bits as another type, which cannot be bool. A pixel keeps its size in bytes, so four u8 channels become one u32, with the first channel in the lowest byte. With more than four channels, the two types must have the same size.'
    def fill(self, value: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Every sample becomes `value`.'
    def replace(self, old: Any, new: Any, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Samples equal to `old` become `new`. An `old` of NaN matches NaN. With per="pixel", a pixel is replaced only if all its channels match.'
    def threshold(self, t: Any, below: Any | None = None, above: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Samples greater than `t` become `above`, and the others become `below`. If `above` or `below` is left out, those samples keep their values. A NaN stays NaN.'
    def mask(self, m: Any, fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Keeps samples where `m` is not zero. The rest become `fill`, which is NaN in floats and 0 in integers unless it is given.'
    def keep(self, lo: Any, hi: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Samples outside [`lo`, `hi`] become NaN, so that statistics and resizes skip them.'
    def valid(self, nodata: Any = 0, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Samples equal to `nodata`, and infinities, become NaN: the missing readings of a sensor become holes.'
    def lut(self, table: Any, fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Looks each integer up in `table`, which may be a list of any length or an image. An index outside the table gives `fill`, which by default is NaN in floats and 0 in integers. If the table has several columns, each channel of `a` uses its own column, and an `a` of one channel gets a channel for each column.'
    def gray(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Converts to one grey channel, as 0.299 R + 0.587 G + 0.114 B. Floats are added from left to right. Integers get the exact value, rounded with ties to even. Alpha is ignored, and an image of two channels is taken as grey and alpha.'
    def rgb(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Converts to three channels. Grey is repeated, and alpha is dropped.'
    def rgba(self, alpha: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "Converts to four channels. The fourth is `alpha` if that is given. Otherwise the image keeps its own alpha, or becomes opaque if it has none. The result's alpha is straight, unless a premultiplied one was kept."
    def channels(self, i: SupportsIndex | float, j: SupportsIndex | float | None = None, k: SupportsIndex | float | None = None, l: SupportsIndex | float | None = None, *more: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The channels with these indices, counted from 0, in this order. There may be any number of indices.'
    def merge(self, b: Any | None = None, c: Any | None = None, d: Any | None = None, *more: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Joins the channels of any number of operands, in order. A result of more than four channels is written to memory, unless its channels are only picked, summed or averaged. If it is an output, that takes no extra copy.'
    def to_srgb(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Applies the sRGB curve to floats in linear light. Alpha is left alone. Nothing is clamped: the curve continues above 1, and is a straight line below 0.'
    def from_srgb(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The inverse of `to_srgb`, which gives linear light.'
    def to_hsv(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Converts RGB floats to hue, saturation and value, each from 0 to 1, as in scikit-image. A hole in one channel gives NaN in all three. A fourth channel is left alone.'
    def from_hsv(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The inverse of `to_hsv`. A hue outside 0 to 1 wraps around.'
    def colormap(self, lo: Any | None = None, hi: Any | None = None, name: Literal['turbo', 'viridis', 'gray'] = "turbo", hole: Any = ..., *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "Turns one channel into RGB with a map of 256 colours. A sample gets colour number round(255 (a - `lo`) / (`hi` - `lo`)), clamped to the map. `lo` and `hi` default to each image's minimum and maximum; swap them to reverse the map. Holes get the colour `hole`."
    def from_nv12(self, uv: Any, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Converts the two u8 planes of an NV12 frame to RGB, within 1 of the true value. `uv` has half the width and height of `y`, rounded up, and two channels. It may instead have one channel, in which U and V alternate. Each chroma sample covers its 2x2 block. `matrix` and `range` have no defaults, because a wrong guess would give wrong colours.'
    def from_i420(self, u: Any, v: Any, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'As `from_nv12`, from the three u8 planes of an I420 frame. `u` and `v` have one channel, and half the width and height of `y`, rounded up.'
    def from_yuyv(self, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'As `from_nv12`, from a packed YUYV frame, which is also called YUY2. `a` has an even width and two channels of u8: the first is Y, and in the second U and V alternate. Each chroma sample covers two pixels of its row.'
    def demosaic(self, pattern: Literal['rggb', 'bggr', 'grbg', 'gbrg'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Converts a Bayer mosaic to RGB by bilinear interpolation. The mosaic is one channel of u8 or u16, and at least 2x2. `pattern` names the colours of its top left 2x2 samples, row by row. A missing colour is the mean of the nearest two or four samples that have it, with halves rounded up. At the edges the mosaic is reflected.'
    def softmax(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "The softmax over each pixel's channels: exp(a), divided by its sum over the channels. -Inf gives 0. A NaN or +Inf makes the whole pixel NaN."
    def matmul(self, m: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Multiplies each pixel, as a row vector, by the matrix `m`. The matrix has a row for each channel of `a`, and the result has a channel for each column. A flat list counts as one column.'
    def dot(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The dot product at each pixel: one channel that holds the sum of `a * b` over the channels. Unlike `sum`, it does not skip holes.'
    def cross(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The cross product of two operands of three channels.'
    def outer(self, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The outer product at each pixel. If `b` has K channels, channel i * K + j of the result is channel i of `a` times channel j of `b`.'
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
        'Takes `count` columns, rows, images or channels along `axis`, starting at `start` and `step` apart. The step may be negative. All of them must be inside the image.'
    def shift(self, dx: SupportsIndex | float, dy: SupportsIndex | float, fill: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Moves the image right by `dx` and down by `dy`, so that (x, y) gets the sample at (x - `dx`, y - `dy`). Samples outside the image come from `border`. A constant border has the value `fill`, which by default is NaN in floats and 0 in integers.'
    def pad(self, left: SupportsIndex | float, top: SupportsIndex | float, right: SupportsIndex | float, bottom: SupportsIndex | float, fill: Any = 0, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Adds that many pixels on each side. They come from `border`, and by default have the value `fill`.'
    def center_crop(self, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 0, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The rectangle of that size at the centre, as in torchvision: its offset is rounded with ties to even, and an image that is smaller is padded with `fill`.'
    def stack(self, *images: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Joins images or batches of one size into one batch. If the stack is an output, each part is computed straight into its place, so stacking last saves a copy.'
    def resize(self, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", align: Literal['center', 'origin', 'corners'] | None = None, antialias: bool = True, mask: Any | None = None, holes: Literal['skip', 'propagate'] = "skip", shorter: SupportsIndex | float | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Resizes the image. Given only `width` or `height`, it keeps the aspect ratio and rounds the other side to the nearest pixel. `shorter` sets the shorter side and rounds the other down, as torchvision does.\n`align` decides the input position p of output pixel x. With s = input size / output size, p is (x + 1/2) s - 1/2 for "center", x s for "origin", and x (in - 1) / (out - 1) for "corners". The default is "origin" for the method "lower", and "center" for the others.\n"nearest" copies the sample at floor(p + 1/2), and "lower" copies the one at floor(p). "area" is the mean over [x s, (x + 1) s). "linear", "cubic" (Catmull-Rom) and "lanczos" (3 lobes) widen their filter by s when shrinking, unless `antialias` is False.\nTaps that fall outside the image, on a hole or where `mask` is zero are dropped, and the other weights are rescaled to sum to 1. If no weight is left (for "cubic" and "lanczos", no more than 0.55), the result is NaN, or 0 in integers. With holes="propagate", that also happens wherever a hole or a masked sample would have had a weight.\nIntegers are rounded once and saturate, and a bool is true above 1/2. Colour is weighted by straight alpha.'
    def letterbox(self, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 114, antialias: bool = False, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Resizes the image to fit in `width` by `height` with its aspect ratio kept, and centres it on a background of `fill`. If r is the smaller of the two ratios, a w by h image is resized to (round(w r), round(h r)), and to at least one pixel. The extra pixel of an odd margin goes to the right or below. For floats, `fill` must be given. For an image with a white level of its own, the default `fill` is 114 / 255 of that level.'
    def letterbox_map(self, width: SupportsIndex | float, height: SupportsIndex | float) -> tuple[float, float, float]:
        'Gives [scale, left, top] for the `letterbox` of that size, so that boxes can be mapped back. The point (x, y) of the letterboxed image is ((x - left) / scale, (y - top) / scale) in `a`. It reads no pixels.'
    def crop_resize(self, boxes: Any, width: SupportsIndex | float, height: SupportsIndex | float, format: Literal['xywh', 'xyxy'] = "xywh", method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", antialias: bool = False, index: Any | None = None, isolate: bool = False, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Cuts each of `boxes` from `a` and resizes it by one of `resize`\'s methods, which gives a batch. A box is (x, y, width, height), or (left, top, right, bottom) with format="xyxy", and may have fractions. A reversed box gives a mirrored image, and a box with a NaN gives NaN, or 0 in integers.\n`a` is one image, or a batch with an image for each box. For any other batch, `index` says which image each box is in. An index on the device that is out of range gives the same result as a box with a NaN.\nOutput pixel x is sampled at left + (x + 1/2) * box width / `width` - 1/2, or for "lower" at left + x * box width / `width`, and that position is clamped to the image. With `antialias` or "area", the filter is widened to suit the size of the box, or of the image if that is smaller. The filter also reads pixels just outside the box, unless `isolate` is True, which acts as if the box were cropped first. Holes are skipped, and colour is weighted by straight alpha.'
    def remap(self, x: Any, y: Any, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Samples the image at the positions in `x` and `y`, which are two images of one channel and give the result its size. The top left pixel\'s centre is (0, 0). "nearest" copies the sample at floor(p + 1/2), and "cubic" is Catmull-Rom. Positions are f32, or f64 if any of the three images is f64.\nSamples outside the image come from `border`. A constant border has the value `fill`, which by default is NaN in floats and 0 in integers. A position that is not finite gives `fill`, or that default if the border is not constant. Holes are left out and colour is weighted by straight alpha, as in `resize`.'
    def warp(self, matrix: Any, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, inverse: bool = False, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "Transforms the image by a 2x3 affine or a 3x3 perspective `matrix`. The result's size defaults to that of `a`. The matrix maps positions in `a` to positions in the result, as in OpenCV, or the other way with `inverse`. Give a batch of matrices to use one for each image. A matrix that is singular or not finite gives `fill`. Sampling and borders are as in `remap`."
    def rotate(self, degrees: Any, expand: bool = False, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Rotates the image anticlockwise about its centre. `degrees` may have a value for each image. With `expand`, the result is large enough for the whole image, as in Pillow, and `degrees` must be a plain number. Sampling and borders are as in `remap`.'
    def scatter(self, x: Any, y: Any, width: SupportsIndex | float, height: SupportsIndex | float, combine: Literal['min', 'max'] = "min", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Moves each finite sample of `a` to the position (`x`, `y`) in a new image of `width` by `height`. A position p is rounded as floor(p + 1/2). Where several samples land on one pixel, each channel keeps the smallest, or the largest with combine="max". A pixel that gets no sample is NaN, or 0 in integers. Use it to register a depth frame to another camera.'
    def gaussian(self, sigma: Any, radius: SupportsIndex | float | None = None, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'A Gaussian blur, with sampled weights that add up to 1. `radius` is at most 1,023, and defaults to 3 * `sigma`, rounded up. It must be given unless `sigma` is a plain number.\nLike every filter that takes a `mask`, it leaves out holes and samples where the mask is zero, and rescales the other weights. A hole stays as it is, and a masked sample becomes NaN, or 0 in integers. Samples outside the image come from `border`. A constant border has the value `fill`, which by default is NaN in floats and 0 in integers.'
    def box(self, radius: SupportsIndex | float, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'A box blur: the mean over a square window with sides of 2 * `radius` + 1. `radius` is at most 1,023.'
    def pyr_down(self, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The next level of a Gaussian pyramid, as in OpenCV. It blurs with the weights 1 4 6 4 1 along each axis, and keeps every other row and column. The size is rounded up.'
    def bilateral(self, radius: SupportsIndex | float, sigma_space: Any, sigma_range: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "Smooths the image and keeps its edges. Each pixel becomes a weighted mean over the square window of that `radius`, which is at most 15. The weights are Gaussian in the distance from the centre (`sigma_space`) and in the difference from the centre's value (`sigma_range`). With several channels, that difference is the Euclidean distance. Positions outside the image are skipped. A pixel with a hole in any channel is skipped too, and stays as it is."
    def erode(self, radius: SupportsIndex | float, shape: Literal['square', 'cross', 'disc'] = "square", mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The minimum over a window of that `shape` and `radius`, which is at most 1,023. A disc is where dx * dx + dy * dy <= radius * radius. With straight alpha, the colours of fully transparent pixels are left out, unless the window has no others.'
    def dilate(self, radius: SupportsIndex | float, shape: Literal['square', 'cross', 'disc'] = "square", mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The maximum over a window of that `shape` and `radius`. Everything else is as in `erode`.'
    def fill_holes(self, radius: SupportsIndex | float, pick: Literal['max', 'min'] = "max", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Fills each hole with the largest finite sample in the square window of that `radius`, or the smallest with pick="min". A hole with no finite sample in its window stays a hole. The largest suits a depth frame, since what a sensor\'s shadows hide is the background.'
    def median_filter(self, radius: SupportsIndex | float, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The median over the square window of that `radius`, which is at most 7. If an even number of samples count, it is the lower of the middle two. With straight alpha, the colours of fully transparent pixels are left out, unless the window has no others.'
    def decimate(self, n: SupportsIndex | float, mask: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Shrinks the image by `n`, from 2 to 8, by taking the median of each `n` by `n` block. The size is rounded up. Holes and samples where `mask` is zero are left out, and a block with nothing left is NaN, or 0 in integers. If an even number of samples count, it takes the lower of the middle two, so it never invents a depth between an object and the wall behind it. With straight alpha, the colours of fully transparent pixels are left out, unless the block has no others.'
    def correlate(self, kernel: Any, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum of the samples around each pixel, weighted by `kernel`. The kernel is a list of rows or an image, and its sides are odd and at most 63. A flat list is one row. A hole anywhere in the window gives a hole.'
    def convolve(self, kernel: Any, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'As `correlate`, with the kernel flipped both ways.'
    def sobel(self, dx: SupportsIndex | float, dy: SupportsIndex | float, size: SupportsIndex | float = 3, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The derivative of order `dx` along x and `dy` along y, unscaled, as in OpenCV. `size` is 1, 3, 5 or 7. A hole under a weight that is not 0 gives a hole.'
    def laplacian(self, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "The sum of a sample's four neighbours, minus four times the sample. A hole among those five gives a hole."
    def equalize(self, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Equalises the histogram of each channel of each image over 0 to 255, as Pillow and torchvision do. Alpha is left alone.'
    def draw_rects(self, rects: Any, color: Any, thickness: Any = 1, format: Literal['xywh', 'xyxy'] = "xywh", index: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Draws the outlines of `rects`. Each is (x, y, width, height), or (left, top, right, bottom) with format="xyxy", where right and bottom are exclusive. Floats are rounded with ties to even. `color` is one colour, or one for each rectangle. An outline grows inward with `thickness`, and a thickness of -1 fills the rectangle.\nLater rectangles cover earlier ones, and all are clipped to the image. A rectangle with no area, or with a NaN, draws nothing. When the output is the input, only the outlines are touched, so the time does not depend on the image\'s size.\nEvery image of a batch gets every rectangle, unless `index` lists the image that each belongs to. An index outside the batch is an error if the list is on the host, and otherwise draws nothing.'
    def noise(self, seed: Any, kind: Literal['uniform', 'normal'] = "uniform", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'Random samples in the shape of `a`, whose pixels are not read. They are uniform in [0, 1), or with kind="normal" have a mean of 0 and a standard deviation of 1. The generator is Threefry-2x32-13.\nA sample depends only on `seed`, its column, row and channel, and its image\'s place in the batch, so it is the same on every device. `seed` may be a statistic. With a seed for each image, the place in the batch plays no part, so an image gets the same noise however it is batched.'
    def stats(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Stats:
        'Computes count, nan, inf, nonzero, sum, mean, std, min, max, argmin, argmax, l1, l2 and linf in one pass.\nLike every statistic, it gives a result for each channel of each image, skips holes (NaN and infinities), and looks only where `mask` is not zero. `pool` gives one result for all channels, for the whole batch, or for both. If there is nothing to count, then counts, `sum`, `l1` and `l2` are 0, positions are (-1, -1), and the rest are NaN.\nSome statistics take an `axis`. They then reduce along that axis alone, and give an image in which it has length 1.'
    @overload
    def count(self, axis: _Axes | _AxisName, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are finite. With per="pixel", it counts the pixels whose channels are all finite and all selected by `mask`.'
    @overload
    def count(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'How many samples are finite. With per="pixel", it counts the pixels whose channels are all finite and all selected by `mask`.'
    @overload
    def count(self, axis: None = None, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are finite. With per="pixel", it counts the pixels whose channels are all finite and all selected by `mask`.'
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
        'How many samples are not zero. Holes count as not zero, and -0 counts as zero. With per="pixel", it counts the pixels that have at least one such sample.'
    @overload
    def count_nonzero(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'How many samples are not zero. Holes count as not zero, and -0 counts as zero. With per="pixel", it counts the pixels that have at least one such sample.'
    @overload
    def count_nonzero(self, axis: None = None, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'How many samples are not zero. Holes count as not zero, and -0 counts as zero. With per="pixel", it counts the pixels that have at least one such sample.'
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
        'The fraction of the finite samples that are less than `t`. Unlike `(a < t).mean()`, it leaves holes out of the total.'
    @overload
    def fraction_below(self, t: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The fraction of the finite samples that are less than `t`. Unlike `(a < t).mean()`, it leaves holes out of the total.'
    @overload
    def fraction_below(self, t: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The fraction of the finite samples that are less than `t`. Unlike `(a < t).mean()`, it leaves holes out of the total.'
    @overload
    def sum(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum. It is exact for integers of up to 32 bits, and is otherwise taken in f64.'
    @overload
    def sum(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The sum. It is exact for integers of up to 32 bits, and is otherwise taken in f64.'
    @overload
    def sum(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum. It is exact for integers of up to 32 bits, and is otherwise taken in f64.'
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
        'The population standard deviation, which divides by the count. Its relative error is within 1e-9, however large the mean.'
    @overload
    def std(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The population standard deviation, which divides by the count. Its relative error is within 1e-9, however large the mean.'
    @overload
    def std(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The population standard deviation, which divides by the count. Its relative error is within 1e-9, however large the mean.'
    @overload
    def l1(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum of absolute values.'
    @overload
    def l1(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The sum of absolute values.'
    @overload
    def l1(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The sum of absolute values.'
    @overload
    def l2(self, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The square root of the sum of squares.'
    @overload
    def l2(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The square root of the sum of squares.'
    @overload
    def l2(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The square root of the sum of squares.'
    @overload
    def linf(self, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The largest absolute value.'
    @overload
    def linf(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The largest absolute value.'
    @overload
    def linf(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The largest absolute value.'
    @overload
    def rms(self, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The square root of the mean of the squares.'
    @overload
    def rms(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The square root of the mean of the squares.'
    @overload
    def rms(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The square root of the mean of the squares.'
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
        'The middle sample, or the point halfway between the middle two. It is exact, and is computed on the device.'
    @overload
    def median(self, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The middle sample, or the point halfway between the middle two. It is exact, and is computed on the device.'
    @overload
    def median(self, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The middle sample, or the point halfway between the middle two. It is exact, and is computed on the device.'
    @overload
    def quantile(self, q: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. `q` may be a list of up to 1,024 numbers, but the result is then a list, which cannot be an operand."
    @overload
    def quantile(self, q: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. `q` may be a list of up to 1,024 numbers, but the result is then a list, which cannot be an operand."
    @overload
    def quantile(self, q: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. `q` may be a list of up to 1,024 numbers, but the result is then a list, which cannot be an operand."
    def histogram(self, bins: Any | None = None, lo: Any | None = None, hi: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        "Counts the samples in `bins` equal bins from `lo` to `hi`. As in NumPy, the last bin includes `hi`, and samples outside the range are dropped. For a float image, the bins' edges are rounded to its type. For u8 and u16 the default is a bin for each value; other types need all three arguments. There are at most 2^24 bins."
    @overload
    def ssim(self, b: Any, data_range: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The structural similarity of `a` to the reference `b`. It is the mean over all the 11 by 11 Gaussian windows, with a sigma of 1.5, that lie wholly inside the image, and uses population variances. `data_range` defaults to the value of white, as in `convert`. Holes of `b` and samples where `mask` is zero are left out of each window, and the windows centred on them are skipped. Any other hole in `a` makes the score NaN.'
    @overload
    def ssim(self, b: Any, data_range: Any | None = None, *, axis: _Axes, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The structural similarity of `a` to the reference `b`. It is the mean over all the 11 by 11 Gaussian windows, with a sigma of 1.5, that lie wholly inside the image, and uses population variances. `data_range` defaults to the value of white, as in `convert`. Holes of `b` and samples where `mask` is zero are left out of each window, and the windows centred on them are skipped. Any other hole in `a` makes the score NaN.'
    @overload
    def psnr(self, b: Any, data_range: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
        'The peak signal-to-noise ratio of `a` to the reference `b`, in decibels. It is infinite for equal images. `data_range` and holes are as in `ssim`.'
    @overload
    def psnr(self, b: Any, data_range: Any | None = None, *, axis: _Axes, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Self:
        'The peak signal-to-noise ratio of `a` to the reference `b`, in decibels. It is infinite for equal images. `data_range` and holes are as in `ssim`.'
def add(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum. Integers never wrap: u8 + u8 is u16, and a sum beyond i64 saturates.'
def sub(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The difference. Integers never wrap: u8 - u8 is i16.'
def mul(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The product. It is rounded by itself, and never merged with an addition into a fused multiply-add.'
def div(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'True division, correctly rounded. 0 / 0 is NaN, for integers too.'
def floor_div(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The quotient, rounded down, as in NumPy. It is exact on integers, where a divisor of 0 gives 0.'
def mod(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The remainder of `a // b`, which has the sign of `b`. On integers, a divisor of 0 gives 0.'
def neg(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The negation.'
def abs(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The absolute value.'
def sign(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sign: -1, 0 or 1. A NaN stays NaN.'
def absdiff(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The absolute difference. For two u8 images it is u8.'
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
    'Multiplies integers by 2 to the power of `count`, which must be a plain integer.'
def shift_right(a: Any, count: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Divides integers by 2 to the power of `count`, which must be a plain integer, and rounds down. The sign is kept.'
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
    'Whether `a` is below `b`. In every comparison, an integer image is compared exactly, while a scalar is rounded first if the image is a float one. A comparison with NaN is false, except for `!=`.'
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
    'Changes the type and keeps the values. A cast to an integer type rounds ties to even, saturates, and turns NaN into 0. A cast to a float type rounds once. A cast to bool is true wherever the sample is not zero.'
def convert(a: Any, type: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "Changes the type and keeps the brightness. White is 1.0 in floats and the type's maximum in integers, so u8 255 becomes f32 1.0. An image with a white level of its own is scaled from that level, even if the type does not change. The exact ratio is rounded as by `cast`."
def reinterpret(a: Any, type: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Reads the same bits as another type, which cannot be bool. A pixel keeps its size in bytes, so four u8 channels become one u32, with the first channel in the lowest byte. With more than four channels, the two types must have the same size.'
def fill(a: Any, value: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Every sample becomes `value`.'
def replace(a: Any, old: Any, new: Any, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Samples equal to `old` become `new`. An `old` of NaN matches NaN. With per="pixel", a pixel is replaced only if all its channels match.'
def threshold(a: Any, t: Any, below: Any | None = None, above: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Samples greater than `t` become `above`, and the others become `below`. If `above` or `below` is left out, those samples keep their values. A NaN stays NaN.'
def mask(a: Any, m: Any, fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Keeps samples where `m` is not zero. The rest become `fill`, which is NaN in floats and 0 in integers unless it is given.'
def keep(a: Any, lo: Any, hi: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Samples outside [`lo`, `hi`] become NaN, so that statistics and resizes skip them.'
def valid(a: Any, nodata: Any = 0, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Samples equal to `nodata`, and infinities, become NaN: the missing readings of a sensor become holes.'
def lut(a: Any, table: Any, fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Looks each integer up in `table`, which may be a list of any length or an image. An index outside the table gives `fill`, which by default is NaN in floats and 0 in integers. If the table has several columns, each channel of `a` uses its own column, and an `a` of one channel gets a channel for each column.'
def gray(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Converts to one grey channel, as 0.299 R + 0.587 G + 0.114 B. Floats are added from left to right. Integers get the exact value, rounded with ties to even. Alpha is ignored, and an image of two channels is taken as grey and alpha.'
def rgb(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Converts to three channels. Grey is repeated, and alpha is dropped.'
def rgba(a: Any, alpha: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "Converts to four channels. The fourth is `alpha` if that is given. Otherwise the image keeps its own alpha, or becomes opaque if it has none. The result's alpha is straight, unless a premultiplied one was kept."
def channels(a: Any, i: SupportsIndex | float, j: SupportsIndex | float | None = None, k: SupportsIndex | float | None = None, l: SupportsIndex | float | None = None, *more: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The channels with these indices, counted from 0, in this order. There may be any number of indices.'
def merge(a: Any, b: Any | None = None, c: Any | None = None, d: Any | None = None, *more: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Joins the channels of any number of operands, in order. A result of more than four channels is written to memory, unless its channels are only picked, summed or averaged. If it is an output, that takes no extra copy.'
def to_srgb(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Applies the sRGB curve to floats in linear light. Alpha is left alone. Nothing is clamped: the curve continues above 1, and is a straight line below 0.'
def from_srgb(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The inverse of `to_srgb`, which gives linear light.'
def to_hsv(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Converts RGB floats to hue, saturation and value, each from 0 to 1, as in scikit-image. A hole in one channel gives NaN in all three. A fourth channel is left alone.'
def from_hsv(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The inverse of `to_hsv`. A hue outside 0 to 1 wraps around.'
def colormap(a: Any, lo: Any | None = None, hi: Any | None = None, name: Literal['turbo', 'viridis', 'gray'] = "turbo", hole: Any = ..., *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "Turns one channel into RGB with a map of 256 colours. A sample gets colour number round(255 (a - `lo`) / (`hi` - `lo`)), clamped to the map. `lo` and `hi` default to each image's minimum and maximum; swap them to reverse the map. Holes get the colour `hole`."
def from_nv12(y: Any, uv: Any, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Converts the two u8 planes of an NV12 frame to RGB, within 1 of the true value. `uv` has half the width and height of `y`, rounded up, and two channels. It may instead have one channel, in which U and V alternate. Each chroma sample covers its 2x2 block. `matrix` and `range` have no defaults, because a wrong guess would give wrong colours.'
def from_i420(y: Any, u: Any, v: Any, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'As `from_nv12`, from the three u8 planes of an I420 frame. `u` and `v` have one channel, and half the width and height of `y`, rounded up.'
def from_yuyv(a: Any, matrix: Literal['bt601', 'bt709', 'bt2020'], range: Literal['limited', 'full'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'As `from_nv12`, from a packed YUYV frame, which is also called YUY2. `a` has an even width and two channels of u8: the first is Y, and in the second U and V alternate. Each chroma sample covers two pixels of its row.'
def demosaic(a: Any, pattern: Literal['rggb', 'bggr', 'grbg', 'gbrg'], *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Converts a Bayer mosaic to RGB by bilinear interpolation. The mosaic is one channel of u8 or u16, and at least 2x2. `pattern` names the colours of its top left 2x2 samples, row by row. A missing colour is the mean of the nearest two or four samples that have it, with halves rounded up. At the edges the mosaic is reflected.'
def softmax(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "The softmax over each pixel's channels: exp(a), divided by its sum over the channels. -Inf gives 0. A NaN or +Inf makes the whole pixel NaN."
def matmul(a: Any, m: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Multiplies each pixel, as a row vector, by the matrix `m`. The matrix has a row for each channel of `a`, and the result has a channel for each column. A flat list counts as one column.'
def dot(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The dot product at each pixel: one channel that holds the sum of `a * b` over the channels. Unlike `sum`, it does not skip holes.'
def cross(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The cross product of two operands of three channels.'
def outer(a: Any, b: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The outer product at each pixel. If `b` has K channels, channel i * K + j of the result is channel i of `a` times channel j of `b`.'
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
    'Takes `count` columns, rows, images or channels along `axis`, starting at `start` and `step` apart. The step may be negative. All of them must be inside the image.'
def shift(a: Any, dx: SupportsIndex | float, dy: SupportsIndex | float, fill: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Moves the image right by `dx` and down by `dy`, so that (x, y) gets the sample at (x - `dx`, y - `dy`). Samples outside the image come from `border`. A constant border has the value `fill`, which by default is NaN in floats and 0 in integers.'
def pad(a: Any, left: SupportsIndex | float, top: SupportsIndex | float, right: SupportsIndex | float, bottom: SupportsIndex | float, fill: Any = 0, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Adds that many pixels on each side. They come from `border`, and by default have the value `fill`.'
def center_crop(a: Any, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 0, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The rectangle of that size at the centre, as in torchvision: its offset is rounded with ties to even, and an image that is smaller is padded with `fill`.'
def stack(*images: Any, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Joins images or batches of one size into one batch. If the stack is an output, each part is computed straight into its place, so stacking last saves a copy.'
def resize(a: Any, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", align: Literal['center', 'origin', 'corners'] | None = None, antialias: bool = True, mask: Any | None = None, holes: Literal['skip', 'propagate'] = "skip", shorter: SupportsIndex | float | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Resizes the image. Given only `width` or `height`, it keeps the aspect ratio and rounds the other side to the nearest pixel. `shorter` sets the shorter side and rounds the other down, as torchvision does.\n`align` decides the input position p of output pixel x. With s = input size / output size, p is (x + 1/2) s - 1/2 for "center", x s for "origin", and x (in - 1) / (out - 1) for "corners". The default is "origin" for the method "lower", and "center" for the others.\n"nearest" copies the sample at floor(p + 1/2), and "lower" copies the one at floor(p). "area" is the mean over [x s, (x + 1) s). "linear", "cubic" (Catmull-Rom) and "lanczos" (3 lobes) widen their filter by s when shrinking, unless `antialias` is False.\nTaps that fall outside the image, on a hole or where `mask` is zero are dropped, and the other weights are rescaled to sum to 1. If no weight is left (for "cubic" and "lanczos", no more than 0.55), the result is NaN, or 0 in integers. With holes="propagate", that also happens wherever a hole or a masked sample would have had a weight.\nIntegers are rounded once and saturate, and a bool is true above 1/2. Colour is weighted by straight alpha.'
def letterbox(a: Any, width: SupportsIndex | float, height: SupportsIndex | float, fill: Any = 114, antialias: bool = False, method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Resizes the image to fit in `width` by `height` with its aspect ratio kept, and centres it on a background of `fill`. If r is the smaller of the two ratios, a w by h image is resized to (round(w r), round(h r)), and to at least one pixel. The extra pixel of an odd margin goes to the right or below. For floats, `fill` must be given. For an image with a white level of its own, the default `fill` is 114 / 255 of that level.'
def letterbox_map(a: Any, width: SupportsIndex | float, height: SupportsIndex | float) -> tuple[float, float, float]:
    'Gives [scale, left, top] for the `letterbox` of that size, so that boxes can be mapped back. The point (x, y) of the letterboxed image is ((x - left) / scale, (y - top) / scale) in `a`. It reads no pixels.'
def crop_resize(a: Any, boxes: Any, width: SupportsIndex | float, height: SupportsIndex | float, format: Literal['xywh', 'xyxy'] = "xywh", method: Literal['linear', 'nearest', 'lower', 'cubic', 'lanczos', 'area'] = "linear", antialias: bool = False, index: Any | None = None, isolate: bool = False, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Cuts each of `boxes` from `a` and resizes it by one of `resize`\'s methods, which gives a batch. A box is (x, y, width, height), or (left, top, right, bottom) with format="xyxy", and may have fractions. A reversed box gives a mirrored image, and a box with a NaN gives NaN, or 0 in integers.\n`a` is one image, or a batch with an image for each box. For any other batch, `index` says which image each box is in. An index on the device that is out of range gives the same result as a box with a NaN.\nOutput pixel x is sampled at left + (x + 1/2) * box width / `width` - 1/2, or for "lower" at left + x * box width / `width`, and that position is clamped to the image. With `antialias` or "area", the filter is widened to suit the size of the box, or of the image if that is smaller. The filter also reads pixels just outside the box, unless `isolate` is True, which acts as if the box were cropped first. Holes are skipped, and colour is weighted by straight alpha.'
def remap(a: Any, x: Any, y: Any, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Samples the image at the positions in `x` and `y`, which are two images of one channel and give the result its size. The top left pixel\'s centre is (0, 0). "nearest" copies the sample at floor(p + 1/2), and "cubic" is Catmull-Rom. Positions are f32, or f64 if any of the three images is f64.\nSamples outside the image come from `border`. A constant border has the value `fill`, which by default is NaN in floats and 0 in integers. A position that is not finite gives `fill`, or that default if the border is not constant. Holes are left out and colour is weighted by straight alpha, as in `resize`.'
def warp(a: Any, matrix: Any, width: SupportsIndex | float | None = None, height: SupportsIndex | float | None = None, inverse: bool = False, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "Transforms the image by a 2x3 affine or a 3x3 perspective `matrix`. The result's size defaults to that of `a`. The matrix maps positions in `a` to positions in the result, as in OpenCV, or the other way with `inverse`. Give a batch of matrices to use one for each image. A matrix that is singular or not finite gives `fill`. Sampling and borders are as in `remap`."
def rotate(a: Any, degrees: Any, expand: bool = False, method: Literal['linear', 'nearest', 'cubic'] = "linear", border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "constant", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Rotates the image anticlockwise about its centre. `degrees` may have a value for each image. With `expand`, the result is large enough for the whole image, as in Pillow, and `degrees` must be a plain number. Sampling and borders are as in `remap`.'
def scatter(a: Any, x: Any, y: Any, width: SupportsIndex | float, height: SupportsIndex | float, combine: Literal['min', 'max'] = "min", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Moves each finite sample of `a` to the position (`x`, `y`) in a new image of `width` by `height`. A position p is rounded as floor(p + 1/2). Where several samples land on one pixel, each channel keeps the smallest, or the largest with combine="max". A pixel that gets no sample is NaN, or 0 in integers. Use it to register a depth frame to another camera.'
def gaussian(a: Any, sigma: Any, radius: SupportsIndex | float | None = None, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'A Gaussian blur, with sampled weights that add up to 1. `radius` is at most 1,023, and defaults to 3 * `sigma`, rounded up. It must be given unless `sigma` is a plain number.\nLike every filter that takes a `mask`, it leaves out holes and samples where the mask is zero, and rescales the other weights. A hole stays as it is, and a masked sample becomes NaN, or 0 in integers. Samples outside the image come from `border`. A constant border has the value `fill`, which by default is NaN in floats and 0 in integers.'
def box(a: Any, radius: SupportsIndex | float, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'A box blur: the mean over a square window with sides of 2 * `radius` + 1. `radius` is at most 1,023.'
def pyr_down(a: Any, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The next level of a Gaussian pyramid, as in OpenCV. It blurs with the weights 1 4 6 4 1 along each axis, and keeps every other row and column. The size is rounded up.'
def bilateral(a: Any, radius: SupportsIndex | float, sigma_space: Any, sigma_range: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "Smooths the image and keeps its edges. Each pixel becomes a weighted mean over the square window of that `radius`, which is at most 15. The weights are Gaussian in the distance from the centre (`sigma_space`) and in the difference from the centre's value (`sigma_range`). With several channels, that difference is the Euclidean distance. Positions outside the image are skipped. A pixel with a hole in any channel is skipped too, and stays as it is."
def erode(a: Any, radius: SupportsIndex | float, shape: Literal['square', 'cross', 'disc'] = "square", mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The minimum over a window of that `shape` and `radius`, which is at most 1,023. A disc is where dx * dx + dy * dy <= radius * radius. With straight alpha, the colours of fully transparent pixels are left out, unless the window has no others.'
def dilate(a: Any, radius: SupportsIndex | float, shape: Literal['square', 'cross', 'disc'] = "square", mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The maximum over a window of that `shape` and `radius`. Everything else is as in `erode`.'
def fill_holes(a: Any, radius: SupportsIndex | float, pick: Literal['max', 'min'] = "max", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Fills each hole with the largest finite sample in the square window of that `radius`, or the smallest with pick="min". A hole with no finite sample in its window stays a hole. The largest suits a depth frame, since what a sensor\'s shadows hide is the background.'
def median_filter(a: Any, radius: SupportsIndex | float, mask: Any | None = None, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "replicate", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The median over the square window of that `radius`, which is at most 7. If an even number of samples count, it is the lower of the middle two. With straight alpha, the colours of fully transparent pixels are left out, unless the window has no others.'
def decimate(a: Any, n: SupportsIndex | float, mask: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Shrinks the image by `n`, from 2 to 8, by taking the median of each `n` by `n` block. The size is rounded up. Holes and samples where `mask` is zero are left out, and a block with nothing left is NaN, or 0 in integers. If an even number of samples count, it takes the lower of the middle two, so it never invents a depth between an object and the wall behind it. With straight alpha, the colours of fully transparent pixels are left out, unless the block has no others.'
def correlate(a: Any, kernel: Any, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum of the samples around each pixel, weighted by `kernel`. The kernel is a list of rows or an image, and its sides are odd and at most 63. A flat list is one row. A hole anywhere in the window gives a hole.'
def convolve(a: Any, kernel: Any, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'As `correlate`, with the kernel flipped both ways.'
def sobel(a: Any, dx: SupportsIndex | float, dy: SupportsIndex | float, size: SupportsIndex | float = 3, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The derivative of order `dx` along x and `dy` along y, unscaled, as in OpenCV. `size` is 1, 3, 5 or 7. A hole under a weight that is not 0 gives a hole.'
def laplacian(a: Any, border: Literal['reflect', 'symmetric', 'replicate', 'wrap', 'constant'] = "reflect", fill: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "The sum of a sample's four neighbours, minus four times the sample. A hole among those five gives a hole."
def equalize(a: Any, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Equalises the histogram of each channel of each image over 0 to 255, as Pillow and torchvision do. Alpha is left alone.'
def draw_rects(a: Any, rects: Any, color: Any, thickness: Any = 1, format: Literal['xywh', 'xyxy'] = "xywh", index: Any | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Draws the outlines of `rects`. Each is (x, y, width, height), or (left, top, right, bottom) with format="xyxy", where right and bottom are exclusive. Floats are rounded with ties to even. `color` is one colour, or one for each rectangle. An outline grows inward with `thickness`, and a thickness of -1 fills the rectangle.\nLater rectangles cover earlier ones, and all are clipped to the image. A rectangle with no area, or with a NaN, draws nothing. When the output is the input, only the outlines are touched, so the time does not depend on the image\'s size.\nEvery image of a batch gets every rectangle, unless `index` lists the image that each belongs to. An index outside the batch is an error if the list is on the host, and otherwise draws nothing.'
def noise(a: Any, seed: Any, kind: Literal['uniform', 'normal'] = "uniform", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'Random samples in the shape of `a`, whose pixels are not read. They are uniform in [0, 1), or with kind="normal" have a mean of 0 and a standard deviation of 1. The generator is Threefry-2x32-13.\nA sample depends only on `seed`, its column, row and channel, and its image\'s place in the batch, so it is the same on every device. `seed` may be a statistic. With a seed for each image, the place in the batch plays no part, so an image gets the same noise however it is batched.'
def stats(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Stats:
    'Computes count, nan, inf, nonzero, sum, mean, std, min, max, argmin, argmax, l1, l2 and linf in one pass.\nLike every statistic, it gives a result for each channel of each image, skips holes (NaN and infinities), and looks only where `mask` is not zero. `pool` gives one result for all channels, for the whole batch, or for both. If there is nothing to count, then counts, `sum`, `l1` and `l2` are 0, positions are (-1, -1), and the rest are NaN.\nSome statistics take an `axis`. They then reduce along that axis alone, and give an image in which it has length 1.'
@overload
def count(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are finite. With per="pixel", it counts the pixels whose channels are all finite and all selected by `mask`.'
@overload
def count(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'How many samples are finite. With per="pixel", it counts the pixels whose channels are all finite and all selected by `mask`.'
@overload
def count(a: Any, axis: None = None, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are finite. With per="pixel", it counts the pixels whose channels are all finite and all selected by `mask`.'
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
    'How many samples are not zero. Holes count as not zero, and -0 counts as zero. With per="pixel", it counts the pixels that have at least one such sample.'
@overload
def count_nonzero(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, per: Literal['sample', 'pixel'] = "sample", *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'How many samples are not zero. Holes count as not zero, and -0 counts as zero. With per="pixel", it counts the pixels that have at least one such sample.'
@overload
def count_nonzero(a: Any, axis: None = None, *, mask: Any | None = None, per: Literal['sample', 'pixel'] = "sample", keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'How many samples are not zero. Holes count as not zero, and -0 counts as zero. With per="pixel", it counts the pixels that have at least one such sample.'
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
    'The fraction of the finite samples that are less than `t`. Unlike `(a < t).mean()`, it leaves holes out of the total.'
@overload
def fraction_below(a: Any, t: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The fraction of the finite samples that are less than `t`. Unlike `(a < t).mean()`, it leaves holes out of the total.'
@overload
def fraction_below(a: Any, t: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The fraction of the finite samples that are less than `t`. Unlike `(a < t).mean()`, it leaves holes out of the total.'
@overload
def sum(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum. It is exact for integers of up to 32 bits, and is otherwise taken in f64.'
@overload
def sum(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The sum. It is exact for integers of up to 32 bits, and is otherwise taken in f64.'
@overload
def sum(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum. It is exact for integers of up to 32 bits, and is otherwise taken in f64.'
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
    'The population standard deviation, which divides by the count. Its relative error is within 1e-9, however large the mean.'
@overload
def std(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The population standard deviation, which divides by the count. Its relative error is within 1e-9, however large the mean.'
@overload
def std(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The population standard deviation, which divides by the count. Its relative error is within 1e-9, however large the mean.'
@overload
def l1(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum of absolute values.'
@overload
def l1(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The sum of absolute values.'
@overload
def l1(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The sum of absolute values.'
@overload
def l2(a: Any, axis: _Axes | _AxisName, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The square root of the sum of squares.'
@overload
def l2(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The square root of the sum of squares.'
@overload
def l2(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The square root of the sum of squares.'
@overload
def linf(a: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The largest absolute value.'
@overload
def linf(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The largest absolute value.'
@overload
def linf(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The largest absolute value.'
@overload
def rms(a: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The square root of the mean of the squares.'
@overload
def rms(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The square root of the mean of the squares.'
@overload
def rms(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The square root of the mean of the squares.'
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
    'The middle sample, or the point halfway between the middle two. It is exact, and is computed on the device.'
@overload
def median(a: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The middle sample, or the point halfway between the middle two. It is exact, and is computed on the device.'
@overload
def median(a: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The middle sample, or the point halfway between the middle two. It is exact, and is computed on the device.'
@overload
def quantile(a: Any, q: Any, axis: _Axes, *, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. `q` may be a list of up to 1,024 numbers, but the result is then a list, which cannot be an operand."
@overload
def quantile(a: Any, q: Any, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. `q` may be a list of up to 1,024 numbers, but the result is then a list, which cannot be an operand."
@overload
def quantile(a: Any, q: Any, axis: None = None, *, mask: Any | None = None, keepdims: bool, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    "The quantile at `q`, from 0 to 1, with NumPy's default interpolation. It is exact. `q` may be a list of up to 1,024 numbers, but the result is then a list, which cannot be an operand."
def histogram(a: Any, bins: Any | None = None, lo: Any | None = None, hi: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    "Counts the samples in `bins` equal bins from `lo` to `hi`. As in NumPy, the last bin includes `hi`, and samples outside the range are dropped. For a float image, the bins' edges are rounded to its type. For u8 and u16 the default is a bin for each value; other types need all three arguments. There are at most 2^24 bins."
@overload
def ssim(a: Any, b: Any, data_range: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The structural similarity of `a` to the reference `b`. It is the mean over all the 11 by 11 Gaussian windows, with a sigma of 1.5, that lie wholly inside the image, and uses population variances. `data_range` defaults to the value of white, as in `convert`. Holes of `b` and samples where `mask` is zero are left out of each window, and the windows centred on them are skipped. Any other hole in `a` makes the score NaN.'
@overload
def ssim(a: Any, b: Any, data_range: Any | None = None, *, axis: _Axes, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The structural similarity of `a` to the reference `b`. It is the mean over all the 11 by 11 Gaussian windows, with a sigma of 1.5, that lie wholly inside the image, and uses population variances. `data_range` defaults to the value of white, as in `convert`. Holes of `b` and samples where `mask` is zero are left out of each window, and the windows centred on them are skipped. Any other hole in `a` makes the score NaN.'
@overload
def psnr(a: Any, b: Any, data_range: Any | None = None, mask: Any | None = None, pool: Literal['channels', 'batch', 'all'] | None = None, *, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Statistic:
    'The peak signal-to-noise ratio of `a` to the reference `b`, in decibels. It is infinite for equal images. `data_range` and holes are as in `ssim`.'
@overload
def psnr(a: Any, b: Any, data_range: Any | None = None, *, axis: _Axes, mask: Any | None = None, keepdims: bool = False, out: Any = None, layout: _Layout | None = None, stream: Any = None) -> Image:
    'The peak signal-to-noise ratio of `a` to the reference `b`, in decibels. It is infinite for equal images. `data_range` and holes are as in `ssim`.'
