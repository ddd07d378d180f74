"""NPY, PFM and PGM/PPM, whose parsers are ours."""

import io
import itertools

import numpy as np
import pytest
from io_library import BAD_FILE, DTYPES, assert_same, describe, load, noise, refused, save
from PIL import Image


def npy_bytes(array, version=None):
    out = io.BytesIO()
    np.lib.format.write_array(out, array, version)
    return out.getvalue()


def npy_with_header(header, samples):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + samples


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize(
    "shape", [(5, 7), (5, 7, 2), (5, 7, 3), (2, 5, 7, 1), (3, 5, 7, 4), (5, 7, 13), (2, 3, 2, 224)]
)
def test_npy_both_ways(tmp_path, dtype, shape):
    array = noise(dtype, *shape)
    for byte_order, order, version in itertools.product("<>", "CF", [(1, 0), (2, 0), (3, 0)]):
        stored = array.astype(dtype.newbyteorder(byte_order), order=order)
        assert_same(load(npy_bytes(stored, version)), array)
    save(tmp_path / "a.npy", array)
    assert_same(np.load(tmp_path / "a.npy"), array)


def test_npy_bools_arrive_as_0_or_1():
    stored = np.array([[0, 1, 2, 255]], "u1")
    assert_same(load(npy_bytes(stored.view("?"))), stored != 0)


def test_npy_dimensions(tmp_path):
    batch = noise("u2", 2, 5, 7)
    for order in "CF":
        assert_same(load(npy_bytes(batch.copy(order)), nhw=True), batch[..., None])
    assert_same(load(npy_bytes(batch[0]), nhw=True), batch[0])
    assert_same(load(npy_bytes(batch[0, 0])), batch[0, 0][:, None])
    np.save(tmp_path / "boxes.npy", np.zeros((0, 4), "i4"))
    assert describe(tmp_path / "boxes.npy")[0].shape == (1, 0, 4, 1)


@pytest.mark.parametrize(
    "header",
    [
        '{"shape":(1,2),"fortran_order":False,"descr":"u1"}',
        "{'descr': '<u1', 'fortran_order': False, 'shape': (1L, 2L,), }  \r\n",
    ],
)
def test_npy_headers_from_other_writers(header):
    assert load(npy_with_header(header, b"\1\2")).tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (npy_bytes(np.zeros((2, 2), "u8")), "uint64.*astype"),
        (npy_bytes(np.zeros((2, 2), "c8")), "'<c8' is not supported"),
        (npy_bytes(np.zeros((2, 2), object)), "O' is not supported"),
        (npy_bytes(np.zeros((2, 2), "u1,f4")), "structured"),
        (npy_bytes(np.zeros((1, 1, 4097))), "4097 channels.*nhw"),
        (npy_bytes(np.zeros((1, 1, 1, 4097))), "4097 channels.*transpose"),
        (npy_bytes(np.zeros((1,) * 5)), "more than 4 dimensions"),
        (npy_bytes(np.zeros(())), "no dimensions"),
        (npy_bytes(np.zeros((0, 4))), "empty"),
        (npy_bytes(np.zeros((4, 0))), "empty"),
        (npy_bytes(np.zeros((4, 4))).replace(b"(4,", b"(3,"), "more samples"),
        (npy_with_header("{'descr': '|u1', 'shape': (1, 1)}", b"\0"), "corrupt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_npy_refusals(data, cause):
    with refused(BAD_FILE, cause):
        load(data)


@pytest.mark.parametrize(
    ("data", "dtype", "values"),
    [
        (b"P2 2 1 9 3 9", "u1", [[3, 9]]),
        (b"P2\r\n# a\r\n2\t1 # b\r\n1000\r\n 003 # c\r\n1000\r\n\r\n", "u2", [[3, 1000]]),
        (b"P3\r1 1\r255\r1 2 3\r", "u1", [[[1, 2, 3]]]),
        (b"P5#a\n2#b\n1\n255\n\n#", "u1", [[10, 35]]),
        (b"P5 2 1 255#a\n 1", "u1", [[32, 49]]),
        (b"P5\r\n2 1\r\n255\r\n\1\2", "u1", [[1, 2]]),
        (b"P5 2 1 255\r\n\1\2", "u1", [[1, 2]]),
        (b"P5\r2 1\r255\r\n\2", "u1", [[10, 2]]),
        (b"P5 1 1 255\n\1P5 1 1 255\n\2", "u1", [[[[1]]], [[[2]]]]),
        (b"P6 1 1 1023\n\1\2\0\3\3\xff\n", "u2", [[[258, 3, 1023]]]),
        (b"P1 3 1 01 1", "u1", [[255, 0, 0]]),
        (b"P4 3 2\n\x80\x3f", "u1", [[0, 255, 255], [255, 255, 0]]),
        (b"P4 8 1\n\x0f", "u1", [[255] * 4 + [0] * 4]),
        (b"Pf\n1 2\n-0.5\n\0\0\x80\x3f\0\0\0\x40", "f4", [[2], [1]]),
        (b"Pf\r\n1 1\r\n1e3\r\n\x3f\x80\0\0", "f4", [[1]]),
        (b"Pf\n1 1 \n-1,000000 \n\0\0\x80\x3f", "f4", [[1]]),
        (b"Pf 1 1 -1 \0\0\x80\x3f", "f4", [[1]]),
    ],
)
def test_netpbm_spellings(data, dtype, values):
    assert_same(load(data), np.array(values, dtype))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"P2 0 1 9 ", "the width"),
        (b"P2 1 99999999999999999999 9 1", "the height"),
        (b"P5 1 1 65536 11", "maxval"),
        (b"P2 2 1 9 3 10", "a sample"),
        (b"P2 2 1 9 3 -1", "a sample"),
        (b"P2 2 1 9 3 1.5", "a sample"),
        (b"P2 2 1 9 3    ", "cut off"),
        (b"P2 2 1 9 1 2 3", "more samples"),
        (b"P5 1 1 9 \x0a", "maxval is 9"),
        (b"P6 1 1 999 \0\1\0\2\3\xe8", "is 1000, but maxval is 999"),
        (b"P5\r\n2 1\r\n255\r\n\1", "cut off"),
        (b"Pf 1 1 0.0e1 abcd", "scale"),
        (b"Pf 1 1 nan abcd", "scale"),
    ],
)
def test_netpbm_refusals(data, cause):
    with refused(BAD_FILE, cause):
        load(data)


@pytest.mark.parametrize(
    ("name", "dtype", "channels"),
    [("a.pgm", "u1", 1), ("a.pgm", "u2", 1), ("a.ppm", "u1", 3), ("a.pfm", "f4", 1)],
)
def test_netpbm_with_pillow(tmp_path, name, dtype, channels):
    path, array = tmp_path / name, noise(dtype, 301, 333, channels)
    Image.fromarray(array).save(path)
    assert_same(load(path), array)
    save(path, array)
    assert_same(np.asarray(Image.open(path)).astype(dtype), array)
