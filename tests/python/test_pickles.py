"""Pickles that version 0.1 wrote must open in every later version."""

import base64
import pickle
import zlib

import numpy as np
import pixfuse as pf
import pytest

equal = np.testing.assert_array_equal
A = np.arange(24).reshape(2, 3, 2, 2)

# A dict of results of A, pickled by version 0.1 and then compressed. Never write it anew.
OLD_PICKLE = """
eNrtWm9MG2UYf/uX0nYKuN3QGaxTFhInbpVgoc140yEWSmds46abigctXA1Q7F2zGqfeInHRXbaIL2oWZZsfFiVLjBnoBz7I
Er8Zox8MmpgYdMmyTc1QFweyRO9671u411bbMVmN9/vAw/3e554/95D34XnvRPPo3bUgg+dQnWRMeZBUMRRP96b4WH3XQEzg
ElEeSbauZIwXEskYeg3VbXcCg9FktljLbOV2B5IMfhQ0BY1B4wGkGjBxe3uQgMJIsvdubXQN9bODbBJx5rrtW2Q/ELSCNhAA
7cAH/OB+8IAYENtBBwiCTrEThMSQ2CEGYed0JwxNh2TrAVSnGFdcCLJt2aL8s4fbq3ow8amB5SHLcab6BTnk8ojACnFeiPdk
YnapSW6DqvSrUnwUX++BsqeoYr6xAWXcgYx5K5vsG2DTiFsvmzCousCIJX0tm3haNhG/142CBsVIxoSTlwPhXYlel7LArZMs
SmS8HJV/zgpAGTZAjFlBbuTjnd3nh2DEgfNYO40lvnbDb94/WXZqykXWoVb/rzAsSygXqrBc/EOFpci4q3JquXE9HoLEriaP
ZbyFunMtKA3ky18bbzV+7nMt2jpUTGvX3XAhFG14MXE7JHx635nx79NOCKg/Prpuhjxxked+BT9Ha4FxW3PWbSlOVUbglTx1
o/2VWt106NCxepBb40vattirtMVa/+waAOwFNkPtplqDN6FLeFP9oUWrbYZE7+vvxi/eM74GEv7AyMTHxzzzLVfbDFfWDGjU
QI0U76Ka9CU1TrES5s6v9Juhlt+I456n6vYFllZI9Da3H43sPl8BCR/p4z/67O3FlmKb4bWJm8ZGqJGzW6E2D7pudH56M9Sh
4/+IQvudhheb8L5RCbX7pg3zDCR6jotP7XrLV5vlT5+b3LOws/Kqh79rum+SPIjc8hjU5kHvm0v5VWMTm/9T/c6L46+i6mbH
/HpI9NJnD7768NCmLD/44LcfNIerih7+/p1+54Uame6C2jzoui3lV2p106FDx2oOf8bM8FeZHf6E+OAzLuXQVZ4AleNQR5ET
oNv2+6/v/vYh8+bkO0caxw4xj0zws8MXhhmi90aGH2OI3hF+at/CxAmG8AfHPBvaXhlhrvcESOIjkl4n+dE8yYOeJKxFxqv6
bfQR+eUtMy/P3PqkR+v/Bl/zCxXeT/e3elbaWY7PzO+KHppiTjctHv7piRFmN67bycs71o08zzFtHScGzV8dY4hezcBR6fMz
72X5QP3lydE7Rpnr3RFJfEQSnuQxStWNzm+ldVP9en1E3rTz9Zs7fol6VD/nvKO4btsKrJsOHTpWsyOqx6G2KCuwLj4mIOlG
8jJToTKMs1X9TfPi0Ix3ONKdnH8zYy5hB/5fPN+LwDsh0Tv14ydTZxcaIOHVs9LqomdHHyXpuP4p7nz3a2fJZ2HOziqyMPdz
KJ0zN2dBfBjnUU3VbQ7PkGRWDMPh8M+bjl+4DxJePSvdUPTsGKAkWXcUGDd9f07M7ofWPHWj/ZVa3XTo0LHqnVL5TMnSG++P
8fIwKdlTg8kYG2W7+2PocZTqlsq5OC8k+pLsAOLcUgVunIEsmfkWyIRN5pOIu00yxZUvgbKf8chuuaaggWtWvKTq/wTfIRbm
"""


@pytest.fixture
def old():
    return pickle.loads(zlib.decompress(base64.b64decode(OLD_PICKLE)))


def test_images(old):
    equal(np.asarray(old["u8"]), A[0].astype("u1"), strict=True)
    equal(np.asarray(old["f16 planar"]), A.transpose(0, 3, 1, 2).astype("f2"), strict=True)
    assert (old["u8"].alpha, old["f16 planar"].layout) == ("none", "chw")


def test_statistics(old):
    equal(np.asarray(old["sum"]), A.sum((1, 2), "f8"), strict=True)
    assert old["sum"].dtype is pf.f64
    assert old["argmax"].tolist() == [[1, 2], [1, 2]]


@pytest.mark.parametrize(
    ("name", "samples"),
    [
        ("stats of i32", (A[0] - 5).astype("i4")),
        ("stats of f32", (A / 4).astype("f4")),
        ("stats of tiny f64", A[0] * 1e-200),
    ],
)
def test_stats_still_merge(old, name, samples):
    new, more = pf.stats(samples), pf.stats(samples * 3)
    for ours, expected in (old[name], new), (old[name].merge(more), new.merge(more)):
        assert ours.dtype == expected.dtype
        for field, values in expected.asdict().items():
            np.testing.assert_allclose(ours.asdict()[field], values, rtol=1e-12, strict=True)


def test_data_sets(old):
    total, counts = old["data set"], old["histogram"]
    assert (total.files, total.unreadable, total.sum.tolist()) == (2, [], [60, 72])
    assert (counts.files, counts.tolist()) == (1, [[3, 3], [3, 3]])


def test_stats_take_room_only_for_their_channels():
    stats = pf.stats(np.zeros((100, 2, 2, 1), np.uint8))
    assert len(pickle.dumps(stats)) < 100 * 500
