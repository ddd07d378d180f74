"""libpixfuse-io through ctypes, with NumPy arrays for images."""

import ctypes as c
import os
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PIXFUSE_BUILD", ROOT / "build"))
DATA = Path(os.environ.get("PIXFUSE_DATA", ROOT.parent / "shared/data"))

DTYPES = list(map(np.dtype, ["?", "u1", "i1", "u2", "i2", "u4", "i4", "i8", "f2", "f4", "f8"]))
FORMATS = ["png", "exr", "jpeg", "tiff", "pfm", "pnm", "npy", "webp", "bmp", "gif", "hdr"]
ALPHAS = [None, "straight", "premultiplied"]
INVALID, TOO_LARGE, IO_ERROR, BAD_FILE = 1, 2, 6, 7

lib = c.CDLL(str(BUILD / "libpixfuse-io.so"))


def struct(**fields):
    return type("Struct", (c.Structure,), {"_fields_": list(fields.items())})


i32, i64, size, text, address = c.c_int32, c.c_int64, c.c_size_t, c.c_char_p, c.c_void_p
Window = i32 * 4
Shape = struct(type=i32, width=i32, height=i32, channels=i32, batch=i32)
Meta = struct(
    alpha=i32,
    white=c.c_uint32,
    linear=c.c_bool,
    last_is_data=c.c_bool,
    min_is_white=c.c_bool,
    orientation=c.c_uint8,
    has_nodata=c.c_bool,
    nodata=c.c_double,
    pixel_aspect=c.c_double,
    names=c.POINTER(text),
    chromaticities=c.POINTER(c.c_float),
    profile=address,
    profile_size=size,
    gamma=c.c_float,
)
Image = struct(
    data=address,
    offset=i64,
    device=address,
    shape=Shape,
    x=i64,
    y=i64,
    channel=i64,
    batch=i64,
    meta=Meta,
    meta_storage=address,
)
LoadParams = struct(
    type=i32,
    cast=c.c_bool,
    channels=i32,
    device=address,
    stream=address,
    part=text,
    part_index=size,
    level=size,
    names=c.POINTER(text),
    name_count=size,
    raw=c.c_bool,
    nhw=c.c_bool,
    max_bytes=c.c_uint64,
    threads=i32,
    at_least=i32 * 2,
)
SaveParams = struct(
    format=i32,
    stream=address,
    quality=i32,
    rank=i32,
    strip=c.c_bool,
    raw=c.c_bool,
    names=text * 4,
    data_window=c.POINTER(Window),
    display_window=c.POINTER(Window),
)
Channel = struct(name=text, type=i32)
Part = struct(
    name=text,
    shape=Shape,
    channels=c.POINTER(Channel),
    channel_count=size,
    type=i32,
    data_window=Window,
    display_window=Window,
    deep=c.c_bool,
    level_count=size,
    rank=i32,
    meta=Meta,
    palette=c.c_bool,
    min_is_white=c.c_bool,
    has_mask=c.c_bool,
    has_scale=c.c_bool,
    orientation=i32,
    has_nodata=c.c_bool,
    nodata=c.c_double,
)
Info = struct(format=i32, parts=c.POINTER(Part), part_count=size, has_more_images=c.c_bool)
Layers = struct(images=c.POINTER(Image), image_count=size, names=c.POINTER(text), count=size)
lib.pxf_last_error.restype = text
lib.pxf_path_is_picture.restype = c.c_bool
lib.pxf_file_describe.restype = c.POINTER(Info)


class Error(Exception):
    def __init__(self, status):
        super().__init__(os.fsdecode(lib.pxf_last_error()))
        self.status = status


def check(status):
    if status:
        raise Error(status)


@contextmanager
def refused(status, pattern):
    with pytest.raises(Error, match=pattern) as caught:
        yield
    assert caught.value.status == status


def type_code(dtype):
    return DTYPES.index(np.dtype(dtype)) + 1


def to_array(image):
    """(H, W), (H, W, C) or (N, H, W, C), as in an NPY."""
    s = image.shape
    dtype = DTYPES[s.type - 1]
    assert image.y == s.width * image.x == s.width * s.channels * dtype.itemsize
    raw = c.string_at(image.data + image.offset, s.batch * s.height * image.y)
    array = np.frombuffer(raw, dtype).reshape(s.batch, s.height, s.width, s.channels)
    return array if s.batch > 1 else array[0] if s.channels > 1 else array[0, :, :, 0]


def to_facts(meta, channels):
    """A dictionary of what the meta says, without what it leaves unsaid."""
    facts = {
        "alpha": ALPHAS[meta.alpha],
        "white": meta.white,
        "gamma": meta.gamma,
        "pixel_aspect": meta.pixel_aspect,
        "names": meta.names and [os.fsdecode(name) for name in meta.names[:channels]],
        "chromaticities": meta.chromaticities and [round(x, 4) for x in meta.chromaticities[:8]],
        "profile": meta.profile and c.string_at(meta.profile, meta.profile_size),
    }
    nodata = {"nodata": "holes" if np.isnan(meta.nodata) else meta.nodata}
    return {key: fact for key, fact in facts.items() if fact} | (nodata if meta.has_nodata else {})


def to_meta(alpha=None, nodata=None, names=(), chromaticities=(), profile=b"", **rest):
    return Meta(
        alpha=ALPHAS.index(alpha),
        has_nodata=nodata is not None,
        nodata=np.nan if nodata == "holes" else nodata or 0,
        names=(text * len(names))(*map(str.encode, names)) if names else None,
        chromaticities=(c.c_float * 8)(*chromaticities) if chromaticities else None,
        profile=c.cast(profile, address) if profile else None,
        profile_size=len(profile),
        **rest,
    )


def to_image(array, meta=None):
    array = array if array.ndim == 4 else np.atleast_3d(array)[None]
    n, height, width, channels = array.shape
    shape = Shape(type_code(array.dtype), width, height, channels, n)
    batch, y, x, channel = array.strides
    return Image(array.ctypes.data, 0, None, shape, x, y, channel, batch, meta or Meta())


def load_params(dtype=None, part=None, names=(), **rest):
    return LoadParams(
        type=type_code(dtype) if dtype else 0,
        part=part and part.encode(),
        names=(text * len(names))(*map(str.encode, names)),
        name_count=len(names),
        **rest,
    )


def load_with_facts(source, **params):
    """From a path, or from bytes."""
    image, given = Image(), c.byref(load_params(**params))
    if isinstance(source, bytes):
        check(lib.pxf_load_memory(source, size(len(source)), given, c.byref(image)))
    else:
        check(lib.pxf_load(os.fsencode(source), given, c.byref(image)))
    loaded = to_array(image), to_facts(image.meta, image.shape.channels)
    lib.pxf_image_free(c.byref(image))
    return loaded


def load(source, **params):
    return load_with_facts(source, **params)[0]


@contextmanager
def opened(path, **params):
    file = address()
    check(lib.pxf_file_open(os.fsencode(path), c.byref(load_params(**params)), c.byref(file)))
    try:
        yield file
    finally:
        lib.pxf_file_close(c.byref(file))


def describe(path, **params):
    with opened(path, **params) as file:
        info = lib.pxf_file_describe(file).contents
        return [
            SimpleNamespace(
                format=FORMATS[info.format - 1],
                name=part.name.decode(),
                shape=(part.shape.batch, part.shape.height, part.shape.width, part.shape.channels),
                dtype=DTYPES[part.shape.type - 1],
                channels={
                    channel.name.decode(): DTYPES[channel.type - 1]
                    for channel in part.channels[: part.channel_count]
                },
                data_window=list(part.data_window),
                display_window=list(part.display_window),
                deep=part.deep,
                level_count=part.level_count,
                facts=to_facts(part.meta, part.shape.channels),
                palette=part.palette,
                min_is_white=part.min_is_white,
                orientation=part.orientation,
                nodata=part.nodata if part.has_nodata else None,
                has_more_images=info.has_more_images,
            )
            for part in info.parts[: info.part_count]
        ]


def read_layers(file, **params):
    """Every channel of a part, by name."""
    layers = Layers()
    check(lib.pxf_file_read_layers(file, c.byref(load_params(**params)), c.byref(layers)))
    images = [np.atleast_3d(to_array(image)) for image in layers.images[: layers.image_count]]
    planes = {layers.names[i].decode(): images[i // 4][..., i % 4] for i in range(layers.count)}
    lib.pxf_layers_free(c.byref(layers))
    return planes


def load_layers(path, **params):
    with opened(path, **params) as file:
        return read_layers(file, **params)


def save(path, array, names=(), data_window=None, display_window=None, facts=None, **rest):
    meta = to_meta(**facts or {})
    params = SaveParams(
        names=(text * 4)(*map(str.encode, names)),
        data_window=data_window and c.pointer(Window(*data_window)),
        display_window=display_window and c.pointer(Window(*display_window)),
        **rest,
    )
    check(lib.pxf_save(os.fsencode(path), c.byref(to_image(array, meta)), c.byref(params)))


def noise(dtype, *shape):
    """Random bits, so every kind of float too. One channel has no axis."""
    shape = shape[:2] if len(shape) == 3 and shape[2] == 1 else shape
    dtype = np.dtype(dtype)
    raw = np.random.default_rng(1).integers(0, 256, (*shape, dtype.itemsize), np.uint8)
    return raw[..., 0] > 127 if dtype.kind == "b" else raw.view(dtype)[..., 0]


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def data_path(name):
    if not DATA.is_dir():
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing(f"there is no test data in {DATA}; set PIXFUSE_DATA")
    return DATA / name
