"""CV-CUDA's ways to do the sweep's rows. It sees the planes of a planar image as a batch."""

from typing import Any, ClassVar

import cvcuda
import numpy as np
from cvcuda import Border, ColorConversion, Interp, MorphologyType

from ...data import Array
from ...filters import bell
from ...library import View
from ...peers.contestant import Absent
from ..cases import (
    ALL,
    BY_TYPE,
    BYTES,
    FLOATS,
    GREY,
    PACKED,
    UNPACKED,
    Case,
    Image,
    lens,
    letterbox_size,
)
from ..chains import DEVIATION, MEAN
from ..memory import Buffer, CudaArray
from .library import BY_AREA, SHARPER, Library, Way, flat, turning_back, whole

UPSIDE_DOWN, MIRRORED, BOTH_WAYS = 0, 1, -1
BLACK = np.zeros(4, np.float32)
OWN_GRID = "it samples at other positions"
NV12_NOTE = "it raises Y below 16 to 16"


def _scaling(scale: float = 1, offset: float = 0, formats: str = ALL) -> Way:
    return whole(lambda a, out: cvcuda.convertto_into(out, a, scale, offset), formats)


def _colour(code: Any, formats: str) -> Way:
    return whole(lambda a, out: cvcuda.cvtcolor_into(out, a, code), formats)


def _resize(method: Any, note: str = "") -> Way:
    return whole(lambda a, out: cvcuda.resize_into(out, a, method), note=note)


def _filtered_resize(method: Any, antialias: bool = False) -> Way:
    return whole(
        lambda a, out: cvcuda.hq_resize_into(out, a, antialias=antialias, interpolation=method)
    )


def _crop(a: Any, out: Any) -> Any:
    return cvcuda.customcrop_into(out, a, cvcuda.RectI(9, 9, out.shape[2], out.shape[1]))


def _pad(a: Any, out: Any, fill: float, top: int, left: int) -> Any:
    values = [fill] * a.shape[3]
    return cvcuda.copymakeborder_into(out, a, Border.CONSTANT, values, top=top, left=left)


def _padding(border: Any) -> Way:
    return whole(lambda a, out: cvcuda.copymakeborder_into(out, a, border, top=8, left=8))


def _gaussian(sigma: float) -> Way:
    size = (len(bell(sigma)),) * 2
    return whole(
        lambda a, out: cvcuda.gaussian_into(out, a, size, (sigma, sigma), Border.REFLECT101)
    )


def _box(radius: int) -> Way:
    size = (2 * radius + 1,) * 2
    return whole(lambda a, out: cvcuda.averageblur_into(out, a, size, border=Border.REFLECT101))


def _morphology(kind: Any, radius: int) -> list[Way]:
    """Over the square, and over a row and then a column."""

    def over(a: Any, out: Any, mask: tuple[int, int]) -> Any:
        return cvcuda.morphology_into(out, a, kind, mask, (-1, -1), border=Border.REPLICATE)

    def by_lines(a: Any, out: Any, t1: Any) -> None:
        over(over(a, t1, (side, 1)), out, (1, side))

    side = 2 * radius + 1
    return [
        whole(lambda a, out: over(a, out, (side, side))),
        *(whole(by_lines, formats, temporaries=name) for name, formats in BY_TYPE.items()),
    ]


def _letterbox(a: Any, out: Any, w: int, h: int) -> None:
    width, height = letterbox_size(w, h)
    small = cvcuda.resize(a, (a.shape[0], height, width, a.shape[3]), Interp.LINEAR)
    _pad(small, out, 114, (640 - height) // 2, 0)


def _from_yuyv(a: Any, out: Any) -> None:
    pairs = a.reshape((1, a.shape[1], 2 * a.shape[2], 1), "NHWC")
    cvcuda.cvtcolor_into(out, pairs, ColorConversion.YUV2RGB_YUYV)


def _remapping(method: Any, note: str = "") -> Way:
    return whole(
        lambda a, out, positions: cvcuda.remap_into(
            out, a, positions, method, Interp.NEAREST, cvcuda.Remap.ABSOLUTE
        ),
        note=note,
    )


def _warp(a: Any, back: Array, out: Any, method: Any, border: Any = Border.CONSTANT) -> None:
    call = cvcuda.warp_affine_into if len(back) == 2 else cvcuda.warp_perspective_into
    flags = method | Interp.WARP_INVERSE_MAP
    call(out, a, back.astype(np.float32), flags, border_mode=border, border_value=BLACK)


def _warping(method: Any, note: str = "") -> Way:
    return whole(lambda a, affine, out: _warp(a, affine, out, method), note=note)


def _rotating(border: Any) -> Way:
    def rotate(a: Any, out: Any, w: int, h: int) -> None:
        _warp(a, turning_back(w, h, out.shape[2], out.shape[1]), out, Interp.LINEAR, border)

    return whole(rotate)


def _sum_3x3(a: Any, out: Any, t1: Any) -> None:
    cvcuda.convertto_into(out, cvcuda.averageblur_into(t1, a, (3, 3), border=Border.CONSTANT), 9)


def _normalise(a: Any, out: Any, t1: Any) -> None:
    floats = cvcuda.convertto_into(t1, a, 1 / 255)
    cvcuda.normalize_into(out, floats, MEAN, [1 / deviation for deviation in DEVIATION])


def _threshold(a: Any, out: Any, levels: Any, whites: Any) -> None:
    cvcuda.threshold_into(out, a, levels, whites, int(cvcuda.ThresholdType.BINARY))


def _classifier(a: Any, out: Any, w: int, h: int) -> None:
    middle = cvcuda.customcrop(a, cvcuda.RectI((w - h) // 2, 0, h, h))
    small = cvcuda.resize(middle, out.shape, Interp.AREA)
    floats = cvcuda.convertto(small, np.float32, 1 / 255)
    cvcuda.normalize_into(out, floats, MEAN, [1 / deviation for deviation in DEVIATION])


def _detector(a: Any, out: Any, w: int, h: int) -> None:
    width, height = letterbox_size(w, h)
    small = cvcuda.cvtcolor(
        cvcuda.resize(a, (1, height, width, 3), Interp.LINEAR), ColorConversion.BGR2RGB
    )
    _pad(cvcuda.convertto(small, np.float32, 1 / 255), out, 114 / 255, (640 - height) // 2, 0)


def _undistorted(a: Any, out: Any, positions: Any, t1: Any, t2: Any) -> None:
    gray = cvcuda.cvtcolor_into(t1, a, ColorConversion.RGB2GRAY)
    cvcuda.remap_into(t2, gray, positions, Interp.LINEAR, Interp.NEAREST, cvcuda.Remap.ABSOLUTE)
    cvcuda.convertto_into(out, t2, 1 / 255)


def _aligned(a: Any, affine: Array, out: Any, t1: Any) -> None:
    _warp(a, affine, t1, Interp.LINEAR)
    cvcuda.convertto_into(out, t1, 1 / 128, -127.5 / 128)


def _feather(a: Any, b: Any, m: Any, out: Any, t1: Any, t2: Any) -> None:
    cvcuda.averageblur_into(t2, cvcuda.convertto_into(t1, m, 255), (5, 5), border=Border.REFLECT101)
    cvcuda.composite_into(out, a, b, t2)


def _document(a: Any, out: Any, t1: Any, t2: Any) -> None:
    gray = cvcuda.cvtcolor_into(t1, a, ColorConversion.RGB2GRAY)
    cvcuda.histogrameq_into(t2, gray, method=cvcuda.HistogramEq.PILLOW)
    cvcuda.hq_resize_into(out, t2, antialias=True, interpolation=Interp.LINEAR)


WAYS = {
    # Pointwise
    "add.scalar": [_scaling(offset=10, formats=f"{BYTES} {FLOATS}")],
    "mul.scalar": [_scaling(0.37)],
    "div.scalar": [_scaling(1 / 255)],
    "neg": [_scaling(-1)],
    "shift_left": [_scaling(4, formats=BYTES)],
    "bit_not": [whole(lambda a, out: cvcuda.invert_into(out, a))],
    "cast": [_scaling()],
    "cast.f32": [_scaling()],
    "cast.u8": [_scaling()],
    "convert": [_scaling(1 / 255, formats=BYTES), _scaling(1 / 65535, formats="u16")],
    "convert.u8": [_scaling(1 / 257, formats="u16"), _scaling(255, formats=FLOATS)],
    "threshold": [flat(_threshold)],
    "gt.scalar": [flat(_threshold, BYTES)],
    # Colour and channels
    "gray": [_colour(ColorConversion.RGB2GRAY, "rgb")],
    "rgb": [_colour(ColorConversion.GRAY2RGB, GREY)],
    "rgba": [_colour(ColorConversion.RGB2RGBA, "rgb")],
    "channels.bgr": [
        _colour(ColorConversion.BGR2RGB, "rgb"),
        whole(lambda a, out: cvcuda.channelreorder_into(out, a, [2, 1, 0]), "rgb"),
    ],
    "merge.three": [whole(lambda a, b, c, out: cvcuda.merge_into(out, [a, b, c]))],
    "from_nv12": [
        whole(
            lambda surface, out: cvcuda.cvtcolor_into(out, surface, ColorConversion.YUV2RGB_NV12),
            note=NV12_NOTE,
        )
    ],
    "from_i420": [
        whole(
            lambda surface, out: cvcuda.cvtcolor_into(out, surface, ColorConversion.YUV2RGB_I420),
            note=NV12_NOTE,
        )
    ],
    "from_yuyv": [whole(_from_yuyv, note=NV12_NOTE)],
    # Geometry
    "crop": [whole(_crop)],
    "flip_x": [whole(lambda a, out: cvcuda.flip_into(out, a, MIRRORED))],
    "flip_y": [whole(lambda a, out: cvcuda.flip_into(out, a, UPSIDE_DOWN))],
    "pad": [whole(lambda a, out: _pad(a, out, 0, 8, 8))],
    "pad.reflect": [_padding(Border.REFLECT101)],
    "pad.replicate": [_padding(Border.REPLICATE)],
    "stack": [whole(lambda a, b, out: cvcuda.stack_into(out, [a, b]), PACKED)],
    "resize": [
        _filtered_resize(Interp.LINEAR, antialias=True),
        whole(
            lambda a, out: cvcuda.tvresize_into(out, a, Interp.LINEAR, True), f"{BYTES} {FLOATS}"
        ),
    ],
    "resize.linear": [_resize(Interp.LINEAR)],
    "resize.nearest": [_resize(Interp.NEAREST, OWN_GRID)],
    "resize.area": [_resize(Interp.AREA), _resize(Interp.LINEAR)],
    "resize.linear_up": [_resize(Interp.LINEAR), _filtered_resize(Interp.LINEAR)],
    "resize.cubic_up": [
        _resize(Interp.CUBIC, SHARPER),
        _filtered_resize(Interp.CUBIC),
    ],
    "resize.lanczos_up": [_filtered_resize(Interp.LANCZOS)],
    "resize.shorter": [_filtered_resize(Interp.LINEAR, antialias=True)],
    "center_crop": [whole(_crop)],
    "rot90.twice": [whole(lambda a, out: cvcuda.flip_into(out, a, BOTH_WAYS))],
    "remap": [_remapping(Interp.LINEAR)],
    "remap.nearest": [_remapping(Interp.NEAREST, OWN_GRID)],
    "remap.cubic": [_remapping(Interp.CUBIC, SHARPER)],
    "warp": [_warping(Interp.LINEAR)],
    "warp.nearest": [_warping(Interp.NEAREST, OWN_GRID)],
    "warp.cubic": [_warping(Interp.CUBIC, SHARPER)],
    "warp.perspective": [
        whole(lambda a, perspective, out: _warp(a, perspective, out, Interp.LINEAR))
    ],
    "rotate": [_rotating(Border.CONSTANT)],
    "rotate.reflect": [_rotating(Border.REFLECT101)],
    "rotate.expand": [_rotating(Border.CONSTANT)],
    "letterbox": [whole(_letterbox)],
    # Filters
    "gaussian": [_gaussian(1)],
    "gaussian.wide": [_gaussian(5)],
    "box": [_box(2)],
    "box.wide": [_box(15)],
    "erode": _morphology(MorphologyType.ERODE, 1),
    "dilate": _morphology(MorphologyType.DILATE, 2),
    "dilate.wide": _morphology(MorphologyType.DILATE, 10),
    "median_filter": [whole(lambda a, out: cvcuda.median_blur_into(out, a, (3, 3)))],
    "median_filter.wide": [whole(lambda a, out: cvcuda.median_blur_into(out, a, (5, 5)))],
    "laplacian": [  # it keeps the type, so integers would saturate
        whole(lambda a, out: cvcuda.laplacian_into(out, a, 1, 1, Border.REFLECT101), FLOATS)
    ],
    "equalize": [
        whole(lambda a, out: cvcuda.histogrameq_into(out, a, method=cvcuda.HistogramEq.PILLOW))
    ],
    "bilateral": [
        whole(
            lambda a, out: cvcuda.bilateral_filter_into(out, a, 7, 30, 2, Border.REPLICATE),
            PACKED,
            note="its window is a disc, and it adds the channels' differences",
        )
    ],
    # Statistics
    "min": [whole(lambda a: cvcuda.min_loc(a, 1)[0], UNPACKED)],
    "max": [whole(lambda a: cvcuda.max_loc(a, 1)[0], UNPACKED)],
    "histogram.bytes": [whole(lambda a: cvcuda.histogram(a), "u8")],
    # Chains
    "chain.normalise": [whole(_normalise, "rgb", temporaries="f32")],
    "chain.sum_3x3_floats": [whole(_sum_3x3, temporaries="f32")],
    "chain.render.feather": [whole(_feather, temporaries="u8x1 u8x1")],
    "chain.model.classifier": [whole(_classifier, note=BY_AREA)],
    "chain.model.detector": [whole(_detector)],
    "chain.model.undistorted": [whole(_undistorted, temporaries="u8x1 u8x1")],
    "chain.model.aligned": [whole(_aligned, note="it rounds to bytes", temporaries="u8")],
    "chain.document": [whole(_document, note="it halves with a triangle", temporaries="u8x1 u8x1")],
}


class CvCuda(Library):
    table = WAYS
    types: ClassVar = {"bool": "u8"}
    version = str(cvcuda.__version__)

    def __init__(self, device: str) -> None:
        super().__init__(device)
        if not self.stream:
            raise Absent("it runs on CUDA only")
        self._handle = self.stream.handle.value
        self._current = cvcuda.as_stream(self._handle)
        self._current.__enter__()  # for as long as the process lives

    def _tensor(self, buffer: Buffer, layout: str, **changes: object) -> Any:
        """Unless an array names its stream, every call on it waits for the whole device."""
        return cvcuda.as_tensor(CudaArray(buffer, stream=self._handle, **changes), layout)

    def wrap(self, buffer: Buffer) -> Any:
        plane = buffer.planes()[0]
        image = plane.image
        shape = (
            buffer.image.bytes // image.bytes * image.batch,
            image.height,
            image.width,
            image.channels,
        )
        strides = image.bytes // image.batch, *plane.strides
        as_bytes = {"typestr": "|u1"} if image.type == "bool" else {}
        return self._tensor(plane, "NHWC", shape=shape, strides=strides, **as_bytes)

    def constants(self, case: Case) -> dict[str, Any]:
        constants: dict[str, Any] = case.lists
        if case.row.uses("remap"):
            image = Image("f32", case.numbers["w"], case.numbers["h"], 2)
            positions = np.stack(list(lens(image.width, image.height).values()), 2)
            constants["positions"] = self.wrap(self.memory.upload(positions, image))
        for name, number in (("levels", case.numbers["lo"]), ("whites", 255)):
            buffer = self.memory.upload(np.array([number], np.float64), Image("f64", 1, 1))
            constants[name] = self._tensor(buffer, "N", shape=(1,), strides=(8,))
        return constants

    def to_host(self, value: Any) -> Array:
        facts = value.cuda().__cuda_array_interface__
        dtype, shape = np.dtype(facts["typestr"]), facts["shape"]
        strides = facts.get("strides") or np.empty(shape, dtype).strides
        size = dtype.itemsize + int(np.dot(np.subtract(shape, 1), strides))
        stored = self.device.read(
            View(facts["data"][0], 0, self.device.handle), np.empty(size, np.uint8)
        )
        return np.ndarray(shape, dtype, stored, strides=strides)
