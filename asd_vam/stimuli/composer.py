"""Building a preferential-looking video, and measuring on the finished file how well its two scenes match."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path

import numpy as np
import yaml

from asd_vam.core.errors import InputError
from asd_vam.core.files import replacing, write_json, write_text
from asd_vam.core.progress import track
from asd_vam.core.records import Floats, Record
from asd_vam.stimuli.matching import MEASURED_PX, Adjustment, Look, Match, adjust, compare, measure
from asd_vam.stimuli.media import Source, cropped, fitted, probe, resized
from asd_vam.stimuli.opencv import Array, cv2
from asd_vam.stimuli.recipe import Recipe
from asd_vam.stimuli.records import Scene
from asd_vam.stimuli.storyboard import Storyboard, Take, plan_storyboard
from asd_vam.stimuli.video import write_video

TOLERANCE = 0.1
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
    match: Match
    shot_matches: tuple[Match, ...]


def compose_video(recipe: Recipe, folder: Path, out: Path) -> Composition:
    """Write `out`, its description and its match. The recipe's files are relative to `folder`."""
    if out.suffix.lower() != ".mp4" or out.is_dir():
        raise InputError(f"{out}: the video is written as MP4. Give a file name that ends in .mp4.")
    board = plan_storyboard(recipe, folder)
    if out.resolve() in [file.resolve() for file in board.files]:
        raise InputError(f"{out}: this is one of the recipe's own clips. Choose another name for the video.")
    spans = _frame_spans(recipe, board)
    with replacing(out) as draft:
        looks = _render_matched(recipe, board, spans, draft)
        overall = np.average(looks, axis=0, weights=[len(span) for span in spans]).tolist()
        made = Composition(
            name=recipe.name or out.stem,
            video=out,
            description=out.with_suffix(".stimulus.yaml"),
            width_px=recipe.width_px,
            height_px=recipe.height_px,
            duration_ms=_ms(spans[-1].stop, recipe),
            scenes=tuple(
                Scene(
                    start_ms=_ms(span.start, recipe), end_ms=_ms(span.stop, recipe), biological=board.sides[take.pane]
                )
                for span, take in zip(spans, board.takes, strict=True)
            ),
            match=compare(Look(*overall[0]), Look(*overall[1])),
            shot_matches=tuple(compare(*pair) for pair in looks),
        )
        if recipe.match and made.match.worst > TOLERANCE:
            raise InputError(_mismatch(made))
    _describe(made)
    return made


def _ms(frame: int, recipe: Recipe) -> float:
    return round(frame * 1000 / recipe.fps, 3)


def _transition_frames(recipe: Recipe) -> int:
    return 0 if recipe.transition == "cut" else max(1, round(recipe.transition_ms / 1000 * recipe.fps))


def _frame_spans(recipe: Recipe, board: Storyboard) -> list[range]:
    spans, start = [], 0
    for take in board.takes:
        spans.append(range(start, start + len(take.social_times_s)))
        start = spans[-1].stop + _transition_frames(recipe)
    return spans


def _own_times_s(take: Take) -> Floats:
    return np.asarray(take.social_times_s - take.social_times_s[0])


def _render_matched(recipe: Recipe, board: Storyboard, spans: Sequence[range], path: Path) -> list[tuple[Look, Look]]:
    """Each take's social and non-social look, in the file as written. The social scene is never altered."""
    small, fps = fitted(*board.pane_size, MEASURED_PX), recipe.fps
    adjustments, targets = [Adjustment() for _ in board.takes], []
    if recipe.match:
        takes = track(board.takes, "Measuring the social scenes", len(spans))
        targets = [
            measure(list(take.social.frames(small, take.social_times_s)), fps, take.social.stride) for take in takes
        ]
    for rendering in count(1):
        if recipe.match:
            aims = track(zip(board.takes, targets, adjustments, strict=True), "Matching the other scenes", len(spans))
            adjustments = [
                adjust(take.non_social, small, _own_times_s(take), fps, aim, old.speed) for take, aim, old in aims
            ]
        frames = track(_frames(recipe, board, adjustments), "Writing the video", spans[-1].stop)
        timed = ((_ms(index, recipe), frame) for index, frame in enumerate(frames))
        write_video(path, timed, (recipe.width_px, recipe.height_px), fps)
        looks = list(track(_measured(path, board, spans, fps), "Measuring the match", len(spans)))
        if not recipe.match or rendering == _MOST_RENDERINGS or max(compare(*pair).worst for pair in looks) <= _AIM:
            break
        targets = [
            Look(*(np.array(aim) * np.clip(np.divide(social, np.add(other, 1e-9)), 0.5, 2)).tolist())
            for aim, (social, other) in zip(targets, looks, strict=True)
        ]
    return looks


def _frames(recipe: Recipe, board: Storyboard, adjustments: Sequence[Adjustment]) -> Iterator[Array]:
    last = None
    for take, adjustment in zip(board.takes, adjustments, strict=True):
        social = take.social.frames(board.pane_size, take.social_times_s)
        other = adjustment.frames(take.non_social, board.pane_size, _own_times_s(take))
        for index, pictures in enumerate(zip(social, other, strict=True)):
            frame = np.zeros((recipe.height_px, recipe.width_px, 3), np.uint8)
            for picture, pane in zip(pictures, (take.pane, 1 - take.pane), strict=True):
                left, top, width, height = map(int, board.panes[pane])
                frame[top : top + height, left : left + width] = picture
            if index == 0 and last is not None:
                yield from _transition(recipe, last, frame)
            yield frame
            last = frame


def _transition(recipe: Recipe, before: Array, after: Array) -> Iterator[Array]:
    """A fade takes a third of its time to go dark, a third in the dark and a third to come back."""
    for position in np.linspace(-1, 1, _transition_frames(recipe) + 2)[1:-1]:
        light = max(0, 1.5 * abs(position) - 0.5) if recipe.transition == "fade" else 0
        yield cv2.convertScaleAbs(before if position < 0 else after, alpha=light)


def _measured(path: Path, board: Storyboard, spans: Sequence[range], fps: float) -> Iterator[tuple[Look, Look]]:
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
    worst = max(range(len(made.scenes)), key=lambda index: made.shot_matches[index].worst)
    figures = ", ".join(
        f"{name} {found.biological:.3g} against {found.geometric:.3g}"
        for name, found in made.match
        if found.difference > TOLERANCE
    )
    return (
        f"{made.video}: not written, since the non-social scene cannot be brought within {TOLERANCE:.0%} of the social "
        f"one ({figures}; worst from {made.scenes[worst].start_ms / 1000:.1f} s). Choose clips that are more alike, "
        "or set `match: false` to leave the scenes as they are."
    )


def _describe(made: Composition) -> None:
    scenes = [scene.model_dump() for scene in made.scenes]
    description = {"name": made.name, "file": made.video.name, "placement": "fit", "scenes": scenes}
    heading = "# One item for a study's `stimuli:` list. Make `file` relative to the study.\n"
    write_text(
        made.description,
        heading + yaml.safe_dump(description, sort_keys=False, allow_unicode=True, default_flow_style=None),
    )
    shots = [scene | match.model_dump() for scene, match in zip(scenes, made.shot_matches, strict=True)]
    write_json(made.video.with_suffix(".match.json"), made.match.model_dump() | {"shots": shots})
