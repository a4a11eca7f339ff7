"""Every sample that was recorded on a study's stimuli, with the error that the targets show taken out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from asd_vam.core.records import Floats
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.showings import PlacedShowing, place_showings
from asd_vam.quality.calibration import calibrate
from asd_vam.quality.position import PositionError
from asd_vam.recordings.recording import Recording
from asd_vam.study.participant import Participant
from asd_vam.study.setup import Setup


def corrected_showings(recordings: Sequence[tuple[Recording, Setup]], gaze: Gaze) -> tuple[PlacedShowing, ...]:
    """In the order shown. One that does not count takes the correction of the moment when the one before it ended."""
    rounds = [(viewing, calibrate(viewing, viewing.points)) for viewing in (gaze, *gaze.repeats)]
    counted = {
        placed.showing: (calibration, began_ms)
        for viewing, calibration in reversed(rounds)
        for placed, began_ms in zip(viewing.showings, viewing.began_ms, strict=True)
    }
    calibration, clock_ms, corrected = rounds[0][1], np.zeros(1), []
    for placed in place_showings(recordings, gaze.atlas.timelines):
        showing = placed.showing
        if showing in counted:
            calibration, began_ms = counted[showing]
            clock_ms = began_ms + showing.time_ms + showing.weight_ms / 2
        else:
            clock_ms = np.full(len(showing.time_ms), clock_ms.max(initial=0))
        corrected.append(
            _corrected(placed, calibration.error, clock_ms) if calibration and calibration.error else placed
        )
    return tuple(corrected)


def _corrected(placed: PlacedShowing, error: PositionError, clock_ms: Floats) -> PlacedShowing:
    showing, area, px_per_degree = placed.showing, placed.area, placed.screen.px_per_degree
    position_px = np.stack([showing.x_px, showing.y_px], axis=1)
    position_deg = (position_px - (area.left + area.width / 2, area.top + area.height / 2)) / px_per_degree
    x_px, y_px = (position_px - error.at(position_deg, clock_ms) * px_per_degree).T
    return replace(placed, showing=replace(showing, x_px=x_px, y_px=y_px))


def gaze_table(people: Sequence[tuple[Participant, Sequence[PlacedShowing]]]) -> pd.DataFrame:
    """A plain gaze table. `showing` numbers one person's showings in the order seen."""
    numbered = [(person, number, placed) for person, shown in people for number, placed in enumerate(shown, 1)]
    showings = [placed.showing for _, _, placed in numbered]
    lengths = [len(showing.time_ms) for showing in showings]

    def labels(values: Sequence[str | None]) -> pd.Series:
        return pd.Series(np.array(values, object), dtype="category").repeat(lengths).reset_index(drop=True)

    def numbers(name: str, decimals: int) -> Floats:
        values = np.concatenate([getattr(showing, name) for showing in showings], dtype=float)
        # Near the screen's corner an exact 0 is read as lost gaze, so nothing is rounded to it.
        return np.where((rounded := values.round(decimals)) == 0, values, rounded)

    columns = {
        "participant": labels([person.id for person, _, _ in numbered]),
        "group": labels([person.group for person, _, _ in numbered]),
        "visit": labels([person.visit for person, _, _ in numbered]),
        "stimulus": labels([placed.timeline.name for _, _, placed in numbered]),
        "showing": np.repeat(np.array([number for _, number, _ in numbered], np.int32), lengths),
        "time_ms": numbers("time_ms", 3),
        "x_px": numbers("x_px", 2),
        "y_px": numbers("y_px", 2),
    }
    if any(showing.is_fixation_list for showing in showings):
        columns["duration_ms"] = numbers("weight_ms", 3)
    return pd.DataFrame(columns, copy=False)
