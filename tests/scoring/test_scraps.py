"""Whatever is left of a recording, the result is a label or a reason, and never a crash."""

import numpy as np
import pytest

from asd_vam.core.errors import CodedError
from asd_vam.reports.child.clinic import Clinic
from asd_vam.reports.child.screening_report import render_report
from tests.cohorts import screened
from tests.scoring.test_targets import child, model  # noqa: F401


def scrap(gaze, rng):
    """Stretches of it are lost, cut, repeated or thrown off the screen."""
    gaze = gaze.reset_index(drop=True)
    for _ in range(rng.integers(1, 4)):
        first, last = np.sort(rng.choice([0, len(gaze), *rng.integers(len(gaze), size=2)], 2, replace=False))
        rows = gaze.index[first:last]
        match rng.integers(5):
            case 0:
                gaze.loc[rows, ["x_px", "y_px"]] = np.nan
            case 1:
                gaze = gaze.loc[rows] if len(rows) > 2 else gaze
            case 2:
                gaze.loc[rows, ["x_px", "y_px"]] = rng.uniform(1, 900, 2)
            case 3:
                gaze.loc[rows, "y_px"] += 1000
            case 4:
                gaze.loc[rows[np.arange(len(rows)) % rng.integers(2, 200) > 0], ["x_px", "y_px"]] = np.nan
    return gaze


@pytest.mark.parametrize("seed", range(3))
def test_any_scrap_gets_a_label_or_a_reason(model, tmp_path, seed):  # noqa: F811
    rng, results = np.random.default_rng(seed), []
    for _ in range(25):
        try:
            results.append(screened(model, scrap(child(0.3), rng), tmp_path))
        except CodedError as refusal:
            assert refusal.message.code.startswith("gaze_")
    assert all((result.score is None) == bool(result.reason) for result in results)
    assert render_report(results[0], model, Clinic()).startswith(b"%PDF")
