"""The parts of a rule that follow from the settings, and the limits that follow from a cohort."""

from collections.abc import Collection

import numpy as np

from asd_vam.core.settings import Settings
from asd_vam.gaze.crowd import Crowd
from asd_vam.gaze.fixations import FixationFilter
from asd_vam.gaze.points import Points
from asd_vam.scoring.cues import cues_of
from asd_vam.scoring.evidence import Vote
from asd_vam.scoring.limits import Limits
from asd_vam.scoring.records import Repair, Repaired
from asd_vam.scoring.step import StepTest, step_of

# All ours, against the cohort's medians.
NEEDED_SHARE_OF_Z, MOST_NEEDED_Z = 0.42, 7
RETIMED_FACTOR = 1.5
LEAST_SHARE_OF_SPREAD = 0.4
LIKENESS_SDS = 4
# A lapse is half as bad again as the worst of nine viewers in ten.
LAPSE_QUANTILE, LAPSE_FACTOR = 0.9, 1.5
HALF_WEIGHT_VIEWERS = 30
_SD_PER_MEDIAN_DEVIATION = 1.4826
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


def vote_of(settings: Settings, case_viewers: float) -> Vote:
    """`case_viewers` is how many of the case group saw a segment, typically.

    The plain ratio of the two maps is the best evidence where both are known. The case group's gaze varies widely, so
    its map needs many viewers; with few, leaving the reference group's map says more than entering it.
    """
    if settings.vote == "hits":
        return Vote(kind="hits", full_ms=None)
    return Vote(case_weight=case_viewers / (case_viewers + HALF_WEIGHT_VIEWERS))


def plain_limits(settings: Settings, ages_years: tuple[float, float] | None) -> Limits:
    return Limits(
        kind=settings.gate, needed_votes=8 if settings.gate == "enough_gaze" else 1, age_range_years=ages_years
    )


def cohort_limits(settings: Settings, cohort: Collection[Repaired], ages_years: tuple[float, float] | None) -> Limits:
    """From the cohort's own recordings, each judged against other people's. Medians, since some may be broken."""
    limits = plain_limits(settings, ages_years)
    rows = [
        (one.step_z, one.recorded.placed[0].spread_deg, one.telling_ms, one.likeness)
        for one in cohort
        if one.step_z is not None
    ]
    if not rows:
        return limits
    step_z, spread_deg, telling_ms, likeness = np.median(rows, axis=0).tolist()
    likeness_sd = _SD_PER_MEDIAN_DEVIATION * float(np.median(np.abs(np.array(rows)[:, -1] - likeness)))
    limits = _scaled(limits, step_z, spread_deg)
    own = {
        "retimed_z": min(RETIMED_FACTOR * limits.needed_z, MOST_NEEDED_Z),
        "usual_telling_ms": telling_ms,
        "needed_likeness": max(limits.needed_likeness, likeness - LIKENESS_SDS * likeness_sd),
    }
    return limits.model_copy(update=own)


def with_cohort_lapses(repair: Repair, cohort: Collection[Repaired]) -> Repair:
    severities = [one.lapse.severity if one.lapse else 0 for one in cohort]
    least = max(repair.lapses.least_severity, LAPSE_FACTOR * float(np.quantile(severities or [0], LAPSE_QUANTILE)))
    return repair.model_copy(update={"lapses": repair.lapses.model_copy(update={"least_severity": least})})


def _scaled(limits: Limits, usual_z: float, usual_spread_deg: float) -> Limits:
    own = {
        "needed_z": float(np.clip(NEEDED_SHARE_OF_Z * usual_z, limits.least_z, MOST_NEEDED_Z)),
        "least_spread_deg": min(limits.least_spread_deg, LEAST_SHARE_OF_SPREAD * usual_spread_deg),
    }
    return limits.model_copy(update=own)


def imagined_limits(settings: Settings, crowd: Crowd, ages_years: tuple[float, float] | None) -> Limits:
    """For maps whose viewers are not at hand: from viewers drawn from the maps themselves."""
    rng, test, atlas = np.random.default_rng(0), StepTest(), crowd.atlas
    counts = np.diff(np.round(np.append(0, (atlas.end_ms - atlas.start_ms).cumsum()) / _IMAGINED_FIXATION_MS)).astype(
        int
    )
    moment = np.repeat(np.arange(len(atlas)), counts * crowd.usable)
    if settings.vote != "evidence" or not len(moment):
        return plain_limits(settings, ages_years)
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
    return _scaled(plain_limits(settings, ages_years), float(np.median(step_zs)), float(np.median(spreads_deg)))
