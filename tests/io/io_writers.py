"""Files from independent writers, as bytes."""

import io
import struct
import zlib

import numpy as np
import OpenEXR
import png
import tifffile
from io_library import noise
from PIL import Image, ImageCms, ImageOps

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
P3 = [0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329]
PHOTO = np.asarray(Image.fromarray(noise("u1", 5, 7, 3)).resize((70, 53), Image.BICUBIC))


def pillow_bytes(image, kind, **options):
    out = io.BytesIO()
    image.save(out, kind, **options)
    return out.getvalue()


def pillow_read(data, mode=None):
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    return np.asarray(image.convert(mode or image.mode))


def pypng_bytes(array, **options):
    out = io.BytesIO()
    writer = png.Writer(array.shape[1], array.shape[0], **options)
    writer.write(out, array.reshape(len(array), -1).tolist())
    return out.getvalue()


def tiff_bytes(array, **options):
    out = io.BytesIO()
    tifffile.imwrite(out, array, **options)
    return out.getvalue()


def tiff_of_pages(*pages, **options):
    """Each page is an array, or an array and its own options."""
    out = io.BytesIO()
    with tifffile.TiffWriter(out, **options) as file:
        for page in pages:
            array, own = page if isinstance(page, tuple) else (page, {})
            file.write(array, **own)
    return out.getvalue()


def nodata_tag(value):
    return {"extratags": [(42113, "s", 0, str(value), True)]}


def png_chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def before_chunk(data, name, chunk):
    at = data.index(name) - 4
    return data[:at] + chunk + data[at:]


def exif_of(**tags):
    numbers = {"orientation": 0x112, "make": 0x10F}
    exif = Image.Exif()
    exif.update({numbers[name]: value for name, value in tags.items()})
    return exif


def write_exr(path, channels, **attributes):
    """A channel is an array, or a number for all of 2 x 2 pixels."""
    planes = {
        name: np.full((2, 2), plane, "f4") if np.isscalar(plane) else plane
        for name, plane in channels.items()
    }
    OpenEXR.File({"type": OpenEXR.scanlineimage} | attributes, planes).write(str(path))
    return path


def exr_with_levels(levels, mode):
    """One f32 channel in tiles of 2 x 2. OpenEXR's Python package writes only one level.

    `levels` maps the number of a level across and down to its array. Mode 1 is mip, and 2 is rip.
    """
    height, width = levels[0, 0].shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    head = b"v/1\1" + struct.pack("<i", 0x202)
    for name, kind, value in (
        ("channels", "chlist", b"Y\0" + struct.pack("<4i", 2, 0, 1, 1) + b"\0"),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
        ("tiles", "tiledesc", struct.pack("<IIB", 2, 2, mode)),
    ):
        head += f"{name}\0{kind}\0".encode() + struct.pack("<i", len(value)) + value
    chunks = []
    for level, array in levels.items():
        for y in range(0, array.shape[0], 2):
            for x in range(0, array.shape[1], 2):
                tile = array[y : y + 2, x : x + 2].tobytes()
                chunks.append(struct.pack("<5i", x // 2, y // 2, *level, len(tile)) + tile)
    offsets = np.cumsum([len(head) + 1 + 8 * len(chunks), *map(len, chunks[:-1])], dtype="<u8")
    return head + b"\0" + offsets.tobytes() + b"".join(chunks)
