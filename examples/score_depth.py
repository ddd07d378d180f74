"""Scores a depth model that is right only up to scale, and prints the mean over the frames."""

import argparse
from pathlib import Path
from statistics import fmean

import pixfuse as pf


@pf.fuse
def scores(prediction: pf.Image, truth: pf.Image, unit: float) -> dict[str, pf.Statistic]:
    t = (truth * unit).keep(0.3, 8)
    p = prediction.valid().mask((prediction > 0) & (t > 0))
    p = p * (t.median(mask=p > 0) / p.median())
    ratio = pf.maximum(p / t, t / p)
    return {
        "abs_rel": (abs(p - t) / t).mean(),
        "sq_rel": ((p - t).square() / t).mean(),
        "rmse": (p - t).rms(),
        "rmse_log": (p / t).log().rms(),
        **{f"delta{n}": ratio.fraction_below(1.25**n) for n in (1, 2, 3)},
        "coverage": p.count() / t.count(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", type=Path, help="a folder")
    parser.add_argument("truth", type=Path, help="a folder of the same names, with any extensions")
    parser.add_argument("unit", type=float, help="the metres in a unit of the truth")
    args = parser.parse_args()

    predictions = {path.stem: path for path in args.predictions.iterdir()}
    truths = {path.stem: path for path in args.truth.iterdir()}
    if lone := sorted(predictions.keys() ^ truths.keys()):
        parser.error(f"these have no partner: {', '.join(lone)}")
    if not truths:
        parser.error("the folders are empty")

    frames = [
        scores(pf.load(predictions[name]), pf.load(truths[name]), args.unit) for name in truths
    ]
    for score in frames[0]:
        print(f"{score:9} {fmean(float(frame[score]) for frame in frames):.7g}")


if __name__ == "__main__":
    main()
