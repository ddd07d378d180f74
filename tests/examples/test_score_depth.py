"""examples/score_depth.sh and score_depth.py against the same scores in NumPy."""

import json
import shutil

import cv2
import numpy as np
import pytest
from examples_support import output, read, run

UNIT = 0.0002


def scores(prediction, raw):
    truth = (raw.astype("f4") * np.float32(UNIT)).astype("f8")
    in_range = (truth >= np.float32(0.3)) & (truth <= 8)
    both = in_range & (prediction > 0)
    p, t = prediction[both].astype("f8"), truth[both]
    p *= np.median(t) / np.median(p)
    ratio = np.maximum(p / t, t / p)
    return {
        "abs_rel": np.mean(abs(p - t) / t),
        "sq_rel": np.mean((p - t) ** 2 / t),
        "rmse": np.sqrt(np.mean((p - t) ** 2)),
        "rmse_log": np.sqrt(np.mean((np.log(p) - np.log(t)) ** 2)),
        **{f"delta{n}": np.mean(ratio < 1.25**n) for n in (1, 2, 3)},
        "coverage": both.sum() / in_range.sum(),
    }


@pytest.fixture
def folders(depth, tmp_path):
    """Two truths in a sensor's units, and predictions that are noisy, shifted and out of scale."""
    predictions, truths = tmp_path / "predictions", tmp_path / "truths"
    predictions.mkdir()
    truths.mkdir()
    shutil.copy(depth / "tum_depth.png", truths / "desk.png")
    cv2.imwrite(
        truths / "table.png", (read(depth / "d435_depth.exr").astype("f8") / UNIT).astype("u2")
    )
    random = np.random.default_rng(1)
    for path in sorted(truths.iterdir()):
        guess = np.roll(read(path), 5, 1) * random.lognormal(-3, 0.3, read(path).shape)
        np.save(predictions / path.stem, guess.astype("f4"))
    return predictions, truths


def expected_scores(predictions, truths):
    pairs = [scores(read(predictions / f"{t.stem}.npy"), read(t)) for t in sorted(truths.iterdir())]
    return [*pairs, {name: np.mean([pair[name] for pair in pairs]) for name in pairs[0]}]


def shell_scores(*arguments):
    lines = output("score_depth.sh", *arguments, "--json").splitlines()
    return np.squeeze([json.loads(line) for line in lines], -1)


def test_from_the_shell(folders, device):
    expected = [list(line.values()) for line in expected_scores(*folders)]
    np.testing.assert_allclose(
        shell_scores(*folders, UNIT, "--device", device), expected, rtol=1e-4
    )


def test_from_python(folders, device):
    lines = output("score_depth.py", *folders, UNIT, PIXFUSE_DEVICE=device).splitlines()
    printed = {name: float(score) for name, score in map(str.split, lines)}
    assert printed == pytest.approx(expected_scores(*folders)[-1], rel=1e-4)


def test_a_perfect_prediction_is_not_blamed_for_holes_in_the_truth(folders):
    _, truths = folders
    np.testing.assert_allclose(shell_scores(truths, truths, UNIT)[-1], [0] * 4 + [1] * 4, atol=1e-6)


@pytest.mark.parametrize("program", ["score_depth.sh", "score_depth.py"])
def test_a_missing_prediction_is_an_error(folders, program):
    (folders[0] / "desk.npy").unlink()
    done = run(program, *folders, UNIT)
    assert done.returncode == 2
    assert "desk" in done.stderr
    assert "no partner" in done.stderr
