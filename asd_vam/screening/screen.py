"""One person's recordings and one model give one result."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

import numpy as np

from asd_vam import __version__
from asd_vam.core.errors import CodedError, listing
from asd_vam.core.geometry import Screen
from asd_vam.core.language import Language
from asd_vam.core.text import folded
from asd_vam.gaze.gaze import gaze_on
from asd_vam.model.model import Model
from asd_vam.recordings.coordinates import check_coordinates
from asd_vam.recordings.recording import Recording
from asd_vam.scoring.assess import Assessment, assess
from asd_vam.screening.notes import notes_on
from asd_vam.screening.quality import quality_of, target_check
from asd_vam.screening.result import INCONCLUSIVE, Child, RecordingFacts, Result, SegmentVote
from asd_vam.study.setup import Setup

TRACE_STEP_MS = 40
_UNKNOWN_CHILD = Child()


def choose_setup(model: Model, site: str | None = None, screen: Screen | None = None) -> Setup:
    """The model's screen and reader for a site. A clinic's own screen replaces the model's."""
    setups = model.info.setups
    sites = listing(setup.site for setup in setups if setup.site)
    if site and any(setup.site for setup in setups):
        setups = tuple(setup for setup in setups if folded(setup.site or "") == folded(site))
        if not setups:
            raise CodedError("unknown_site", site=site, sites=sites)
    setups = tuple(setup.model_copy(update={"screen": screen or setup.screen}) for setup in setups)
    # A study's own set-up, which has no site, is its default.
    if setups[0].site and len({setup.model_dump_json(exclude={"site"}) for setup in setups}) > 1:
        raise CodedError("site_needed", sites=sites)
    return setups[0]


def screen_person(
    model: Model,
    recordings: Sequence[Recording],
    *,
    child: Child = _UNKNOWN_CHILD,
    setup: Setup | None = None,
    language: Language = "en",
) -> Result:
    """Recordings of other stimuli, or in other units, raise `CodedError`. Poor ones are inconclusive."""
    info, first = model.info, recordings[0]
    setup = setup or choose_setup(model)
    for recording in recordings:
        check_coordinates(recording, setup.screen)
    gaze = gaze_on(model.maps.atlas, [(recording, setup) for recording in recordings], info.rule.repair.fixations)
    if gaze is None:
        raise CodedError(
            "no_model_stimulus",
            file=first.file_name,
            participant=first.participant,
            found=listing(dict.fromkeys(showing.stimulus for one in recordings for showing in one.showings)),
            expected=listing(timeline.name for timeline in info.timelines),
        )
    assessment = assess(gaze, model.maps, info.rule, child.age_years).refused(*info.reasons_against)
    tally, ratio = assessment.tally, assessment.ratio
    interval, strength = (tally.interval, tally.scale.strength) if tally else (None, None)
    outcome: Literal["case", "reference", "inconclusive"] = (
        "inconclusive" if tally is None else "case" if assessment.is_case else "reference"
    )
    facts = [RecordingFacts.model_validate(recording, from_attributes=True) for recording in recordings]
    return Result(
        participant=first.participant,
        label={"case": info.groups.case, "reference": info.groups.reference}.get(outcome, INCONCLUSIVE),
        outcome=outcome,
        score=assessment.score,
        score_interval=interval,
        likelihood_ratio=ratio.value if ratio else None,
        likelihood_ratio_interval=(ratio.low, ratio.high) if ratio else None,
        likelihood_ratio_caps=(strength.lowest, strength.highest) if strength else None,
        parts=tally.parts if tally else {},
        cutoff=info.cutoff,
        crosses_cutoff=interval is not None and interval[0] <= info.cutoff < interval[1],
        reason=" ".join(reason.text(language) for reason in assessment.reasons) or None,
        reasons=assessment.reasons,
        notes=notes_on(info, child, recordings, assessment),
        tracking_ratio=assessment.found.recorded.tracking_ratio,
        simulated=info.simulated,
        research_only=info.research_only,
        marks=info.marks,
        screened_on=date.today(),
        version=__version__,
        model_name=info.name,
        model_sha256=model.file_sha256,
        child=child,
        recording=facts[0],
        recordings=facts,
        quality=quality_of(assessment),
        targets=target_check(assessment),
        regions=assessment.regions,
        regions_withheld=assessment.doubted_regions if tally else {},
        measures=assessment.measures,
        votes=_votes(assessment),
    )


def _votes(assessment: Assessment) -> tuple[SegmentVote, ...]:
    gaze, margins = assessment.found.mended, assessment.margins
    atlas, (points, segment) = gaze.atlas, gaze.placed
    _, thinned = np.unique(np.stack([points.stimulus, points.time_ms // TRACE_STEP_MS]), axis=1, return_index=True)
    traces: dict[int, list[tuple[float, float, float]]] = {}
    for point in thinned:
        trace = traces.setdefault(segment[point], [])
        trace.append((round(points.time_ms[point]), round(points.x[point], 4), round(points.y[point], 4)))
    return tuple(
        SegmentVote(
            stimulus=atlas.stimulus[index],
            segment=index - atlas.first_segment[atlas.stimulus[index]],
            start_ms=atlas.start_ms[index],
            end_ms=atlas.end_ms[index],
            vote=None if np.isnan(margins[index]) else "case" if margins[index] > 0 else "reference",
            margin=None if np.isnan(margins[index]) else margins[index],
            gaze=tuple(traces.get(int(index), ())),
        )
        for index in np.flatnonzero(gaze.stimulus_shown_ms[atlas.stimulus] > 0)
    )
