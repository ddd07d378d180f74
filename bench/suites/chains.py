"""Chains that nobody tuned for, each beside a tidy twin. The ratio is of their bandwidths."""

from collections.abc import Iterator
from dataclasses import replace

from ..cases import Case, Image, Job, Size
from ..jobs import F16, F32, MAX_AND_SUM, RGB, RGBA, U8, U16, UHD
from ..report import Row, at_least
from .run import Run

LEAST_SHARE = 0.5

MOMENTS = "(a.mean(), a.std(), a.max())"
BRIGHTEN = "(a * 1.2 + 3).cast(u8)"
NORMALISE = "((a - [120, 115, 100]) * 0.017).cast(f16)"
HALVE = "a.resize({width}, {height})"

# The same bytes as a 4K image of more channels, or of a wider type.
TWICE, THRICE, FOUR_TIMES = (Size(f"{n}×4K", n * UHD.width, UHD.height) for n in (2, 3, 4))


def _case(text: str, *inputs: Image, size: Size = UHD, output: Image | None = None) -> Case:
    scale = 0.5 if text == HALVE else 1
    return Case(Job("", text, inputs, (size,), output, scale), size)


def _pair(name: str, chain: Case, twin: Case) -> tuple[Case, Case]:
    return replace(chain, job=replace(chain.job, name=name)), twin


FLOATS = _case(MOMENTS, F32)
BYTES = _case(BRIGHTEN, U8, size=THRICE, output=U8)
ROOT = _case("(a * 2).abs().sqrt()", F32, output=F32)

PAIRS = (
    _pair("rgb arithmetic", _case(BRIGHTEN, RGB, output=RGB), BYTES),
    _pair("rgb gains", _case("(a * [1.2, 1.0, 0.8] + 3).cast(u8)", RGB, output=RGB), BYTES),
    _pair("rgb statistics", _case(MOMENTS, RGB), _case(MOMENTS, U8, size=THRICE)),
    _pair("rgba statistics", _case(MOMENTS, RGBA), _case(MOMENTS, U8, size=FOUR_TIMES)),
    _pair(
        "rgba resize",
        _case(HALVE, RGBA, output=RGBA),
        _case(HALVE, U8, size=FOUR_TIMES, output=U8),
    ),
    _pair(
        "rgb to planar f16",
        _case(NORMALISE, RGB, output=Image("f16", 3, planar=True)),
        _case(NORMALISE, RGB, output=Image("f16", 3)),
    ),
    _pair("f16 statistics", _case(MOMENTS, F16, size=TWICE), FLOATS),
    _pair("u16 statistics", _case(MOMENTS, U16, size=TWICE), FLOATS),
    _pair(
        "masked statistics",
        _case("m = b > 127; (a.mean(mask=m), a.std(mask=m), a.max(mask=m))", F32, U8),
        FLOATS,
    ),
    _pair("odd width", _case(BRIGHTEN, U8, size=THRICE.odd(), output=U8), BYTES),
    _pair("cropped", _case(BRIGHTEN, U8, size=THRICE.crop(), output=U8), BYTES),
    _pair("flipped", _case("(a.flip_x() * 2).abs().sqrt()", F32, output=F32), ROOT),
    _pair("many small images", _case(MOMENTS, F32, size=Size("64²×2k", 64, 64, 2025)), FLOATS),
    _pair(
        "one tall thin image",
        _case(MOMENTS, F32, size=Size("12×691k", 12, 691_200)),
        FLOATS,
    ),
    _pair(
        "one more operation",
        _case("(maximum(a, b) >> 1).sum()", U8, U8),
        Case(MAX_AND_SUM, UHD),
    ),
)


def cases(run: Run) -> list[Case]:
    return [chain for chain, _ in PAIRS if run.chosen([chain.job])]


def rows(run: Run) -> Iterator[Row]:
    twins = {chain: dict(PAIRS)[chain] for chain in cases(run)}
    run.team.prepare([run.ours()], list(dict.fromkeys([*twins, *twins.values()])))
    for chain, twin in twins.items():
        row = run.timed_row(chain)
        row.add_peer("tidy twin", run.team.measure(run.ours(), twin), run.team.effort)
        row.compare()
        more_bytes = chain.bytes / twin.bytes
        row.ratio = row.ratio and row.ratio * more_bytes
        row.graph_ratio = row.graph_ratio and row.graph_ratio * more_bytes
        row.judge("half its twin's bandwidth", at_least(row.ratio, LEAST_SHARE))
        yield row
