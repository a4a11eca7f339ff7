"""The parts of a rule that follow from the settings, and the limits that follow from a cohort."""

from collections.abc import Sequence

import numpy as np

from asd_vam.core.settings import Settings
from asd_vam.maps.crowd import Crowd
from asd_vam.maps.fixations import FixationFilter
from asd_vam.maps.points import Points
from asd_vam.scoring.cues import cues_of
from asd_vam.scoring.evidence import Vote
from asd_vam.scoring.gates import Limits
from asd_vam.scoring.repair import Repair
from asd_vam.scoring.step import StepTest, step_of

# All ours. No real viewer of ours fell below 0.55 of the cohort's median z on a video, but for a broken recording.
NEEDED_SHARE_OF_Z, NEEDED_Z_RANGE = 0.42, (1.0, 4.5)
LEAST_SHARE_OF_SPREAD = 0.4
_IMAGINED_VIEWERS, _IMAGINED_FIXATION_MS = 5, 300


def repair_of(settings: Settings) -> Repair:
    examines = settings.vote == "evidence"
    mends_place, mends_time = examines and settings.recentre, examines and settings.remove_lag
    return Repair(
        fixations=FixationFilter(kind="pieces" if examines else "velocity"),
        examines=examines,
        mends_offset=mends_place,
        mends_distortion=mends_place,
        mends_lag=mends_time,
        mends_playback=mends_time,
    )


def vote_of(settings: Settings) -> Vote:
    return Vote() if settings.vote == "evidence" else Vote(kind="hits", full_ms=None)


def limits_of(
    settings: Settings, step_zs: Sequence[float], spreads_deg: Sequence[float], ages_years: tuple[float, float] | None
) -> Limits:
    """From how clearly the cohort's own recordings were in step, and how widely their gaze spread."""
    limits = Limits(
        kind=settings.gate, needed_votes=8 if settings.gate == "enough_gaze" else 1, age_range_years=ages_years
    )
    own = {}
    if len(step_zs):
        own["needed_z"] = float(np.clip(NEEDED_SHARE_OF_Z * np.median(step_zs), *NEEDED_Z_RANGE))
    if len(spreads_deg):
        own["least_spread_deg"] = min(limits.least_spread_deg, LEAST_SHARE_OF_SPREAD * float(np.median(spreads_deg)))
    return limits.model_copy(update=own)


def imagined_limits(settings: Settings, crowd: Crowd, ages_years: tuple[float, float] | None) -> Limits:
    """For maps whose viewers are not at hand: from viewers drawn from the maps themselves."""
    rng, test, atlas = np.random.default_rng(0), StepTest(), crowd.atlas
    counts = np.diff(np.round(np.append(0, (atlas.end_ms - atlas.start_ms).cumsum()) / _IMAGINED_FIXATION_MS)).astype(
        int
    )
    moment = np.repeat(np.arange(len(atlas)), counts * crowd.usable)
    if settings.vote != "evidence" or not len(moment):
        return limits_of(settings, (), (), ages_years)
    mass = np.append(0, crowd.density.cumsum(dtype=float))
    step_zs, spreads_deg = [], []
    for _ in range(_IMAGINED_VIEWERS):
        cell = np.searchsorted(mass, rng.uniform(*mass[atlas.first_cell[[moment, moment + 1]]])) - 1
        row, column = np.divmod(cell - atlas.first_cell[moment], atlas.columns[moment])
        time_ms, stimulus = (atlas.start_ms + atlas.end_ms)[moment] / 2, atlas.stimulus[moment]
        x, y = (column + 0.5) / atlas.columns[moment], (row + 0.5) / atlas.rows[moment]
        weight_ms = np.full(len(moment), float(_IMAGINED_FIXATION_MS))
        width_deg, height_deg = crowd.size_deg[stimulus].T
        points = Points(stimulus, time_ms, weight_ms.cumsum(), weight_ms, x, y, width_deg, height_deg, moment)
        step_zs.append(step_of(points, cues_of(crowd, test.tables), test).z)
        spreads_deg.append(points.spread_deg)
    return limits_of(settings, step_zs, spreads_deg, ages_years)
