"""Pooled gaze on frames of the stimuli, to judge the screen, the placement and the onset by eye."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from asd_vam.checking.alignment import by_site
from asd_vam.checking.findings import Panel
from asd_vam.checking.viewers import Checked
from asd_vam.core.errors import InputError
from asd_vam.core.progress import track
from asd_vam.core.records import Floats
from asd_vam.gaze.points import Points
from asd_vam.gaze.showings import PlacedShowing
from asd_vam.gaze.timeline import Timeline, picture_on_screen
from asd_vam.stimuli.media import Source, fitted
from asd_vam.stimuli.picture import Pixels
from asd_vam.study.setup import Placement
from asd_vam.study.study import Study

_STIMULI_DRAWN, _SITES_DRAWN, _MOMENT_MS, _POINTS_PER_PERSON, _PEOPLE_DRAWN = 9, 6, 300, 12, 200
# Clear of the halves, thirds and quarters, where a video of equal shots has its transitions.
_MOMENT_SHARES = (0.12, 0.44, 0.87)
_FRAME_PX = 960
_SAME_PLACE_PX = 8
_RIVALS: tuple[Placement, ...] = ("fit", "stretch")


class _Pooled(NamedTuple):
    """One site's gaze on one stimulus."""

    placed: PlacedShowing
    gazes: list[tuple[str, Points]]
    """Each viewer's group and points."""


def panels(study: Study, viewers: Sequence[Checked], timelines: Sequence[Timeline]) -> list[Panel]:
    """The most viewed stimuli, per site: a still whole, and a video at a few moments. Each site gets one large."""
    views = Counter(showing.stimulus for viewer in viewers for showing in viewer.gaze.showings)
    sites = dict(list(by_site(viewers).items())[:_SITES_DRAWN])
    drawn: list[Panel] = []
    large: dict[str, tuple[float, list[Panel]]] = {}
    for index in track(sorted(index for index, _ in views.most_common(_STIMULI_DRAWN)), "Drawing gaze"):
        timeline, item = timelines[index], study.stimuli[index]
        is_video = bool(timeline.media.duration_ms if timeline.media else item.segment_ms)
        moments_ms = [timeline.duration_ms * share for share in _MOMENT_SHARES] if is_video else [None]
        seen = {site: pooled for site, members in sites.items() if (pooled := _pooled(members, index))}
        telling = {site: _most_telling(pooled, is_video) for site, pooled in seen.items()}
        times_ms = sorted({ms or 0 for ms in (*moments_ms, *(moment_ms for _, moment_ms in telling.values()))})
        frames = dict(zip(times_ms, _frames(study, index, timeline, times_ms), strict=True))
        for site, pooled in seen.items():
            drawn += [_panel(pooled, site, moment_ms, frames[moment_ms or 0]) for moment_ms in moments_ms]
            apart, moment_ms = telling[site]
            if (frame := frames[moment_ms or 0]) is not None and apart > large.get(site, (-1,))[0]:
                large[site] = apart, list(_large(_panel(pooled, site, moment_ms, frame), pooled.placed))
    return drawn + [panel for _, site_panels in large.values() for panel in site_panels]


def _pooled(viewers: Sequence[Checked], index: int) -> _Pooled | None:
    shown_it = [viewer for viewer in viewers if index in viewer.gaze.points.stimulus]
    seen = [(viewer.participant.group, viewer.gaze) for viewer in shown_it[:_PEOPLE_DRAWN]]
    if not seen:
        return None
    placed = next(showing for showing in seen[0][1].showings if showing.stimulus == index)
    return _Pooled(placed, [(group, gaze.points[gaze.points.stimulus == index]) for group, gaze in seen])


def _panel(pooled: _Pooled, site: str, moment_ms: float | None, frame: Pixels | None) -> Panel:
    placed = pooled.placed
    title = ", ".join(filter(None, (placed.timeline.name, f"{moment_ms / 1000:.1f} s" if moment_ms else "", site)))
    return Panel(title, frame, placed.size_deg[0] / placed.size_deg[1], _points(pooled.gazes, moment_ms))


def _most_telling(pooled: _Pooled, is_video: bool) -> tuple[float, float | None]:
    """How much gaze lies far out on the axis where `fit` and `stretch` differ, and the moment with the most."""
    fit, stretch = (picture_on_screen(pooled.placed.timeline, rival, pooled.placed.screen) for rival in _RIVALS)
    points = [gaze[gaze.on_stimulus] for _, gaze in pooled.gazes]
    outwards = np.concatenate([(gaze.y if fit.height < stretch.height else gaze.x) - 0.5 for gaze in points])
    moment = (np.concatenate([gaze.time_ms for gaze in points]).clip(0) // _MOMENT_MS).astype(int) * is_video
    # Squared, since a face in the middle says nothing however many look at it.
    sums = np.bincount(moment, outwards**2 * np.concatenate([gaze.weight_ms for gaze in points]), minlength=1)
    return float(sums.max()), float(sums.argmax() * _MOMENT_MS) if is_video else None


def _under(panel: Panel, placed: PlacedShowing, placement: Placement) -> Panel:
    """The same gaze on the screen, had the stimulus been placed so."""
    was = placed.area
    area = picture_on_screen(placed.timeline, placement, placed.screen)
    points = {group: (xy * was[2:] + was[:2] - area[:2]) / area[2:] for group, xy in panel.points.items()}
    now = " (as now)" if np.allclose(area, was, atol=_SAME_PLACE_PX) else ""
    aspect = panel.aspect * (area.width / area.height) / (was.width / was.height)
    return Panel(f"placement: {placement}{now} · {panel.title}", panel.frame, aspect, points, is_large=True)


def _large(panel: Panel, placed: PlacedShowing) -> Iterator[Panel]:
    areas = [picture_on_screen(placed.timeline, placement, placed.screen) for placement in _RIVALS]
    differ = not np.allclose(areas[0], areas[1], atol=_SAME_PLACE_PX)
    if not differ or not any(np.allclose(area, placed.area, atol=_SAME_PLACE_PX) for area in areas):
        yield Panel(panel.title, panel.frame, panel.aspect, panel.points, is_large=True)
    if differ:
        yield from (_under(panel, placed, placement) for placement in _RIVALS)


def _points(seen: Sequence[tuple[str, Points]], moment_ms: float | None) -> dict[str, Floats]:
    points = defaultdict(list)
    for group, gaze in seen:
        rows = np.arange(len(gaze.x))
        if moment_ms is not None:
            rows = rows[(gaze.time_ms >= moment_ms) & (gaze.time_ms < moment_ms + _MOMENT_MS)]
        most = _POINTS_PER_PERSON if moment_ms is None else 2
        points[group].append(np.stack([gaze.x, gaze.y], axis=-1)[rows[:: len(rows) // most + 1]])
    return {group: np.concatenate(parts) for group, parts in points.items()}


def _frames(study: Study, index: int, timeline: Timeline, moments_ms: Sequence[float]) -> list[Pixels | None]:
    frames: list[Pixels | None] = []
    if (media := timeline.media) and (file := study.stimuli[index].file):
        with suppress(InputError):  # A frame that cannot be decoded leaves its panel blank; training names the fault.
            for time_ms, frame in Source(study.file(file), media).frames(
                fitted(media.width_px, media.height_px, _FRAME_PX)
            ):
                frames += [frame] * sum(moment_ms <= time_ms for moment_ms in moments_ms[len(frames) :])
                if len(frames) == len(moments_ms):
                    break
    return frames + [None] * (len(moments_ms) - len(frames))
