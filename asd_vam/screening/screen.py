"""One recording and one model give one result."""

from datetime import date
from typing import Literal

import numpy as np

from asd_vam import __version__
from asd_vam.core.errors import CodedError, listing
from asd_vam.core.geometry import Screen
from asd_vam.core.language import Language
from asd_vam.core.records import Floats
from asd_vam.core.text import folded
from asd_vam.gaze.coordinates import check_coordinates
from asd_vam.gaze.recording import Recording
from asd_vam.maps.atlas import Atlas
from asd_vam.maps.maps import Maps
from asd_vam.maps.viewing import view
from asd_vam.model.model import Model
from asd_vam.screening.evidence import read_gaze, score_of
from asd_vam.screening.frames import check_frame
from asd_vam.screening.gate import age_reasons, model_reasons, recording_reasons
from asd_vam.screening.notes import notes_on
from asd_vam.screening.regions import region_shares
from asd_vam.screening.result import INCONCLUSIVE, Child, Quality, RecordingFacts, Result, SegmentVote
from asd_vam.screening.watch import Points, Watch, watch_of
from asd_vam.study.setup import Setup

# Gaze in neighbouring segments is alike, so a video is resampled in blocks.
BLOCK_MS = 2000
RESAMPLES = 2000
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


def stored_maps(model: Model) -> tuple[Maps, Floats]:
    """The model's maps and reference values over its whole atlas."""
    values = np.concatenate([stimulus.maps.values.reshape(2, -1) for stimulus in model.stimuli], axis=1)
    usable = np.concatenate([stimulus.maps.usable for stimulus in model.stimuli])
    atlas = Atlas(model.info.timelines, [stimulus.regions for stimulus in model.stimuli])
    return Maps(atlas, values, usable), np.concatenate([stimulus.reference for stimulus in model.stimuli])


def screen_recording(
    model: Model,
    recording: Recording,
    *,
    child: Child = _UNKNOWN_CHILD,
    setup: Setup | None = None,
    language: Language = "en",
) -> Result:
    """A recording of other stimuli, or in other coordinates, raises `CodedError`. A poor one is inconclusive."""
    info = model.info
    setup = setup or choose_setup(model)
    check_coordinates(recording, setup.screen)
    viewings = view([(recording, setup)], info.timelines)
    if not viewings:
        raise CodedError(
            "no_model_stimulus",
            file=recording.file_name,
            participant=recording.participant,
            found=listing(dict.fromkeys(showing.stimulus for showing in recording.showings)),
            expected=listing(timeline.name for timeline in info.timelines),
        )
    maps, reference = stored_maps(model)
    atlas = maps.atlas
    watch = watch_of(viewings, [recording], len(info.timelines))
    reading = read_gaze(watch, maps, info.settings)
    check_frame(recording, setup, maps, info.settings)
    reasons = (
        *model_reasons(info),
        *age_reasons(info, child.age_years),
        *recording_reasons(watch, reading, atlas.length_ms, info.settings),
    )
    score = None if reasons else score_of(reading.evidence, reference)
    margins = reading.evidence - reference
    interval = None if reasons else score_interval(margins, atlas)
    outcome: Literal["case", "reference", "inconclusive"] = (
        "inconclusive" if score is None else "case" if score > info.cutoff else "reference"
    )
    points = watch.points.corrected(atlas, reading.offset_deg, reading.lag_ms)
    return Result(
        participant=recording.participant,
        label={"case": info.groups.case, "reference": info.groups.reference}.get(outcome, INCONCLUSIVE),
        outcome=outcome,
        score=score,
        score_interval=interval,
        cutoff=info.cutoff,
        crosses_cutoff=interval is not None and interval[0] <= info.cutoff < interval[1],
        reason=" ".join(reason.text(language) for reason in reasons) or None,
        reasons=reasons,
        notes=notes_on(info, child, recording, viewings, watch, reading),
        tracking_ratio=watch.tracking_ratio,
        simulated=info.simulated,
        research_only=info.research_only,
        marks=info.marks,
        screened_on=date.today(),
        version=__version__,
        model_name=info.name,
        model_sha256=model.file_sha256,
        child=child,
        recording=RecordingFacts.model_validate(recording, from_attributes=True),
        quality=Quality(
            shown_ms=watch.shown_ms,
            tracked_ms=watch.tracked_ms,
            off_stimulus_share=np.average(~points.on_stimulus, weights=points.weight_ms) if len(points) else None,
            voting_segments=reading.voting_segments,
            sampling_hz=recording.sampling_hz,
            precision_deg=recording.precision_deg,
            calibration_accuracy_deg=recording.calibration_accuracy_deg,
            offset_deg=reading.offset_deg,
            lag_ms=reading.lag_ms,
        ),
        regions=region_shares(points, atlas),
        votes=_votes(watch, points, atlas, margins),
    )


def score_interval(margins: Floats, atlas: Atlas) -> tuple[float, float]:
    """The middle 95% of the score over resampled 2 s blocks, or whole pictures."""
    voting = np.isfinite(margins)
    blocks = np.stack([atlas.stimulus, atlas.start_ms // BLOCK_MS], axis=1)[voting]
    block = np.unique(blocks, axis=0, return_inverse=True)[1].ravel()
    votes, case_votes = np.bincount(block), np.bincount(block, margins[voting] > 0)
    # A fixed seed: the same recording always gives the same report.
    drawn = np.random.default_rng(0).integers(len(votes), size=(RESAMPLES, len(votes)))
    low, high = np.quantile(case_votes[drawn].sum(axis=1) / votes[drawn].sum(axis=1), [0.025, 0.975])
    return float(low), float(high)


def _votes(watch: Watch, points: Points, atlas: Atlas, margins: Floats) -> tuple[SegmentVote, ...]:
    points, segment = points.placed(atlas)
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
        for index in np.flatnonzero(watch.stimulus_shown_ms[atlas.stimulus] > 0)
    )
