"""Building a preferential-looking video, and measuring on the finished file how well its two scenes match."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path

import numpy as np
import yaml

from asd_vam.core.errors import InputError
from asd_vam.core.files import replacing, write_json, write_text
from asd_vam.core.progress import track
from asd_vam.core.records import Record
from asd_vam.core.short_repr import short_repr
from asd_vam.stimuli.compose.matching import (
    MEASURED_PX,
    Adjustment,
    Match,
    SceneLook,
    adjust,
    compare,
    grey_level,
    measure,
)
from asd_vam.stimuli.compose.recipe import Recipe
from asd_vam.stimuli.compose.rendering import rendered
from asd_vam.stimuli.compose.schedule import Schedule, plan_schedule
from asd_vam.stimuli.compose.sound import sound_track
from asd_vam.stimuli.compose.storyboard import Storyboard, plan_storyboard
from asd_vam.stimuli.encoding import write_video
from asd_vam.stimuli.media import Source, cropped, fitted, probe, resized
from asd_vam.stimuli.records import Scene, Target, description_path
from asd_vam.stimuli.target_frames import targets_comment

TOLERANCE = 0.1
# No saturation gives colour to a grey clip, so chroma is matched as far as it goes, and reported.
_MUST_MATCH = ("luminance", "brightness", "motion")
# Compression shifts the measures a little, so a video that comes out further off than this is corrected.
_AIM, _MOST_RENDERINGS = 0.05, 3


class Composition(Record):
    name: str
    video: Path
    description: Path
    width_px: int
    height_px: int
    duration_ms: float
    scenes: tuple[Scene, ...]
    targets: tuple[Target, ...]
    match: Match
    shot_matches: tuple[Match, ...]

    __repr__ = __str__ = short_repr


def compose_video(recipe: Recipe, folder: Path, out: Path) -> Composition:
    """Write `out`, its description and its match. The recipe's files are relative to `folder`."""
    if out.suffix.lower() != ".mp4" or out.is_dir():
        raise InputError(f"{out}: the video is written as MP4. Give a file name that ends in .mp4.")
    board = plan_storyboard(recipe, folder)
    if out.resolve() in [file.resolve() for file in board.files]:
        raise InputError(f"{out}: this is one of the recipe's own clips. Choose another name for the video.")
    schedule = plan_schedule(recipe, [len(take.social_times_s) for take in board.takes])
    spans = schedule.takes
    with replacing(out) as draft:
        looks = _render_matched(recipe, board, schedule, draft)
        overall = np.average(looks, axis=0, weights=[len(span) for span in spans]).tolist()
        made = Composition(
            name=recipe.name or out.stem,
            video=out,
            description=description_path(out),
            width_px=recipe.width_px,
            height_px=recipe.height_px,
            duration_ms=schedule.ms(schedule.frames),
            scenes=tuple(
                Scene(
                    start_ms=schedule.ms(span.start), end_ms=schedule.ms(span.stop), biological=board.sides[take.pane]
                )
                for span, take in zip(spans, board.takes, strict=True)
            ),
            targets=_targets(schedule),
            match=compare(SceneLook(*overall[0]), SceneLook(*overall[1])),
            shot_matches=tuple(compare(*pair) for pair in looks),
        )
        if recipe.match and _worst(made.match) > TOLERANCE:
            raise InputError(_mismatch(made))
    _describe(made)
    return made


def _worst(match: Match) -> float:
    return max(float(found.difference) for name, found in match if name in _MUST_MATCH)


def _targets(schedule: Schedule) -> tuple[Target, ...]:
    return tuple(
        Target(start_ms=schedule.ms(span.start), end_ms=schedule.ms(span.stop), x=spot.x, y=spot.y)
        for span, spot in schedule.targets
    )


def _render_matched(
    recipe: Recipe, board: Storyboard, schedule: Schedule, path: Path
) -> list[tuple[SceneLook, SceneLook]]:
    """Each take's social and non-social look, in the file as written. The social scene is never altered."""
    small, fps, spans = fitted(*board.pane_size, MEASURED_PX), recipe.fps, schedule.takes
    sound, comment = sound_track(recipe, board, schedule), targets_comment(_targets(schedule))
    adjustments = [Adjustment() for _ in board.takes]
    aims = [
        measure(list(take.social.frames(small, take.social_times_s)), fps, take.social.stride)
        for take in track(board.takes, "Measuring the social scenes", len(spans))
    ]
    # A pupil that changes size shifts the gaze that a tracker reports, so the targets' ground is as light as a shot.
    lit_share = 2 * np.prod(board.pane_size) / (recipe.width_px * recipe.height_px)
    ground = grey_level(lit_share * np.average([aim.luminance for aim in aims], weights=list(map(len, spans))))
    for rendering in count(1):
        if recipe.match:
            takes = track(zip(board.takes, aims, adjustments, strict=True), "Matching the other scenes", len(spans))
            adjustments = [
                adjust(take.non_social, small, take.own_times_s, fps, aim, old.speed) for take, aim, old in takes
            ]
        frames = track(rendered(recipe, board, schedule, adjustments, ground), "Writing the video", schedule.frames)
        timed = ((schedule.ms(index), frame) for index, frame in enumerate(frames))
        write_video(path, timed, (recipe.width_px, recipe.height_px), fps, sound, comment)
        looks = list(track(_measured(path, board, spans, fps), "Measuring the match", len(spans)))
        if not recipe.match or rendering == _MOST_RENDERINGS or max(compare(*pair).worst for pair in looks) <= _AIM:
            break
        aims = [
            SceneLook(*(np.array(aim) * np.clip(np.divide(social, np.add(other, 1e-9)), 0.5, 2)).tolist())
            for aim, (social, other) in zip(aims, looks, strict=True)
        ]
    return looks


def _measured(
    path: Path, board: Storyboard, spans: Sequence[range], fps: float
) -> Iterator[tuple[SceneLook, SceneLook]]:
    source, small = Source(path, probe(path)), fitted(*board.pane_size, MEASURED_PX)
    # At twice the measured size, so that the panes' edges fall within half a pixel.
    scale = min(1, 2 * MEASURED_PX / max(board.pane_size))
    size = fitted(*source.whole[2:], scale * max(source.whole[2:]))
    frames = source.frames(size, wanted={index for span in spans for index in span})
    for take, span in zip(board.takes, spans, strict=True):
        panes = board.panes[take.pane], board.panes[1 - take.pane]
        pairs = [
            [resized(cropped(frame, pane, source.whole), small) for pane in panes]
            for _, frame in islice(frames, len(span))
        ]
        yield measure([pair[0] for pair in pairs], fps), measure([pair[1] for pair in pairs], fps)


def _mismatch(made: Composition) -> str:
    worst = max(range(len(made.scenes)), key=lambda index: _worst(made.shot_matches[index]))
    figures = ", ".join(
        f"{name} {found.biological:.3g} against {found.geometric:.3g}"
        for name, found in made.match
        if name in _MUST_MATCH and found.difference > TOLERANCE
    )
    return (
        f"{made.video}: not written, since the non-social scene cannot be brought within {TOLERANCE:.0%} of the social "
        f"one ({figures}; worst from {made.scenes[worst].start_ms / 1000:.1f} s). Choose clips that are more alike, "
        "or set `match: false` to leave the scenes as they are."
    )


def _describe(made: Composition) -> None:
    scenes = [scene.model_dump() for scene in made.scenes]
    description = {"name": made.name, "file": made.video.name, "placement": "fit", "scenes": scenes}
    if made.targets:
        description["targets"] = [target.model_dump() for target in made.targets]
    heading = "# One item for a study's `stimuli:` list. Make `file` relative to the study.\n"
    write_text(
        made.description,
        heading + yaml.safe_dump(description, sort_keys=False, allow_unicode=True, default_flow_style=None),
    )
    shots = [scene | match.model_dump() for scene, match in zip(scenes, made.shot_matches, strict=True)]
    write_json(made.video.with_suffix(".match.json"), made.match.model_dump() | {"shots": shots})
