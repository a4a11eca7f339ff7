"""A rehearsal: made-up children, with real side preferences, watch a team's own video."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.special import expit, logit, ndtri

from asd_vam.core.errors import InputError
from asd_vam.core.files import replacing
from asd_vam.core.settings import Settings
from asd_vam.features.extract import extract_features
from asd_vam.features.records import StimulusFeatures
from asd_vam.simulation.demo_study import Script, describe_study, require_own_folder
from asd_vam.simulation.viewers import Viewer, draw_viewer
from asd_vam.stimuli.media import probe
from asd_vam.study.draft import description_beside
from asd_vam.study.study import Stimulus

# Ours: real preferences overlap so much that fewer children would often make a model too weak to give labels.
CHILDREN_PER_GROUP = 60
# Ours: the exports of a longer one take gigabytes.
LONGEST_VIDEO_S = 300
# Percent of gaze on the geometric scene of the GeoPref test, at the first visit of 441 typical and 1,041 autistic
# toddlers (UCSD Autism Center, github.com/ACE-UCSD/Autism-Sex-Differences-Analysis-Pathway).
PERCENTILES = (5, 10, 25, 50, 75, 90, 95)
TYPICAL_PERCENTS = (2, 4, 10, 19, 33, 47, 58)
AUTISTIC_PERCENTS = (6, 9, 22, 42, 64, 79, 85)
_CAN_AND_CANNOT = (
    "A rehearsal shows that your video can be read, what is found in it, and what each step and report looks like.",
    "It cannot tell how accurate your study will be, whether children will watch, or which of two videos is better.",
    "Never screen a real child with this model.",
)


def stage_rehearsal(folder: Path, file: Path, jobs: int) -> Script:
    require_own_folder(folder)
    duration_ms = probe(file).duration_ms
    if duration_ms is None or duration_ms > 1000 * LONGEST_VIDEO_S:
        found = "is a picture" if duration_ms is None else f"lasts {duration_ms / 1000:.0f} s"
        raise InputError(f"{file} {found}. A rehearsal needs a video of up to {LONGEST_VIDEO_S} s.")
    described = description_beside(file) or Stimulus(name=file.stem)
    stimulus = Stimulus(name=file.stem, file=f"stimuli/{file.name}", scenes=described.scenes, targets=described.targets)
    video = extract_features(file, Settings(), scenes=stimulus.scenes, targets=stimulus.targets, jobs=jobs)
    notes = (*_findings(stimulus, video), *_CAN_AND_CANNOT)
    describe_study(folder, "rehearsal", stimulus, notes)
    with replacing(folder / "stimuli" / file.name) as draft:
        shutil.copyfile(file, draft)
    children = tuple(f"SIM-R{number + 1:03}" for number in range(2 * CHILDREN_PER_GROUP))
    return Script(stimulus, video, children, _by_side if _share_with(video, "geometric_scene") else draw_viewer, notes)


def draw_geometric_share(is_case: bool, rng: np.random.Generator) -> float:
    """The percentiles are joined, and carried on past both ends, as log odds against normal scores."""
    shares = np.divide(AUTISTIC_PERCENTS if is_case else TYPICAL_PERCENTS, 100)
    return float(expit(make_interp_spline(ndtri(np.divide(PERCENTILES, 100)), logit(shares), k=1)(rng.normal())))


def _by_side(is_case: bool, rng: np.random.Generator) -> Viewer:
    """The groups differ in nothing else, since a made-up difference would flatter the video."""
    return replace(draw_viewer(False, rng), geometric_share=draw_geometric_share(is_case, rng))


def _share_with(video: StimulusFeatures, region: str) -> float:
    """Of the segments' time."""
    if region not in video.regions:
        return 0
    lengths_ms = [segment.end_ms - segment.start_ms for segment in video.segments]
    return float(np.average(video.regions[region].any(axis=(1, 2)), weights=lengths_ms))


def _findings(stimulus: Stimulus, video: StimulusFeatures) -> Iterator[str]:
    faces, sides = _share_with(video, "face"), _share_with(video, "geometric_scene")
    yield f"The video has a face for {faces:.0%} of the scored time, and two scenes for {sides:.0%}."
    if stimulus.targets:
        yield f"Its description lists {len(stimulus.targets)} targets."
    else:
        yield "No description beside it lists targets, so no child's calibration can be checked."
    if sides:
        yield "The groups differ only in the scene that they prefer, as much as real toddlers do in the GeoPref test."
    elif faces:
        yield "With one scene there is no side to prefer. The groups differ in looking at faces, by a made-up amount."
    else:
        yield "With one scene and no face, the groups look at the same things. Expect a model that gives no labels."
