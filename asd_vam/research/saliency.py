"""How well each group's maps predict its gaze on held-out stimuli, between a floor and a ceiling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from asd_vam.attention.canvas import Canvas, Pool
from asd_vam.attention.maps import (
    UNIFORM_SHARE,
    blur,
    learned_density,
    predicted,
)
from asd_vam.core.parallel import in_threads
from asd_vam.core.records import Flags, Floats
from asd_vam.core.short_repr import short_repr
from asd_vam.model.model import marks
from asd_vam.research.held_out import StimulusFolds, deal_stimuli, people_per_group
from asd_vam.research.map_metrics import AGAINST_MAP, AT_GAZE, nss
from asd_vam.stimuli.opencv import cv2
from asd_vam.training.experiment import Experiment

# One degree is the field's convention for a fixation map; the rest is ours.
FIXATION_BLUR_DEG = 1.0
CENTRE_GRID = 64
CENTRE_BLURS_CELLS = (1, 1.5, 2, 3, 4, 6, 8, 12)
CEILING_VIEWERS = 30
EXAMPLES = 6
METRICS = [*AT_GAZE, *AGAINST_MAP]


@dataclass(frozen=True, eq=False)
class Example:
    caption: str
    frame_jpeg: bytes
    observed: tuple[Floats, ...]
    """Per group."""
    predicted: tuple[Floats, ...]


@dataclass(frozen=True, eq=False)
class MapQuality:
    name: str
    marks: tuple[str, ...]
    groups: tuple[str, str]
    people: dict[str, int]
    """Per group, those whose gaze was used. Empty without identities."""
    held_out: str
    segments: pd.DataFrame
    """A row per group, source and segment, with the five metrics."""
    examples: tuple[Example, ...]
    """Evenly spaced from the segment that the reference group's model predicts best to its worst."""

    __repr__ = short_repr

    @property
    def table(self) -> pd.DataFrame:
        """The means, by group and source."""
        return self.segments.groupby(["group", "source"], sort=False)[METRICS].mean().reset_index()


def map_quality(experiment: Experiment, jobs: int) -> MapQuality:
    atlas, canvas, settings = experiment.atlas, experiment.canvas, experiment.settings
    dealt, groups = deal_stimuli(experiment), experiment.study.groups.trained
    members = {group: experiment.of_group(group, experiment.trainable()) for group in groups}
    pool = {group: experiment.pool(members[group]) for group in groups}
    seen = experiment.seen_by_both()

    def measure(task: tuple[int, str]) -> tuple[list[dict[str, object]], dict[int, Floats]]:
        fold, group = task
        training, tested = dealt.fold != fold, (dealt.fold == fold) & seen
        model = experiment.learn(pool[group], training, group)
        density = learned_density(predicted(model, canvas, tested), canvas, tested)
        centre = _centre_bias(pool[group], training, dealt)
        viewers = [experiment.persons[index].pool for index in members[group]]
        maps = {segment: atlas.picture(density, segment).copy() for segment in np.flatnonzero(tested).tolist()}
        return [
            {"group": group, "source": source, "segment": segment, **values}
            for segment, model_map in maps.items()
            for source, values in _measure(model_map, centre, viewers, canvas, segment).items()
        ], maps

    tasks = [(fold, group) for fold in np.unique(dealt.fold).tolist() for group in groups]
    rows: list[dict[str, object]] = []
    densities: dict[str, dict[int, Floats]] = {group: {} for group in groups}
    for (_, group), (metrics, maps) in zip(tasks, in_threads(measure, tasks, jobs, "Testing maps"), strict=True):
        rows += metrics
        densities[group] |= maps
    table = pd.DataFrame(rows).sort_values("segment", kind="stable", ignore_index=True)
    ranked = table[(table["group"] == groups[0]) & (table["source"] == "model")].sort_values("nss")["segment"][::-1]
    shown = ranked.iloc[np.unique(np.linspace(0, len(ranked) - 1, EXAMPLES).round().astype(int))]
    examples = tuple(_example(experiment, segment, pool, densities) for segment in shown)
    segment = table.pop("segment").to_numpy()
    table.insert(2, "stimulus", [atlas.timelines[index].name for index in atlas.stimulus[segment]])
    table.insert(3, "start_ms", atlas.start_ms[segment])
    return MapQuality(
        experiment.study.name,
        marks(experiment.study.simulated, settings.research_only),
        groups,
        people_per_group(experiment),
        dealt.unit_name,
        table,
        examples,
    )


def _histogram(pool: Pool, chosen: Flags, shape: tuple[int, ...]) -> Floats:
    row, column = (
        np.minimum(place[chosen] * size, size - 1).astype(int)
        for place, size in zip((pool.y, pool.x), shape, strict=True)
    )
    return np.bincount(row * shape[1] + column, pool.weight[chosen], shape[0] * shape[1]).reshape(shape).astype(float)


def _centre_bias(pool: Pool, training: Flags, dealt: StimulusFolds) -> Floats:
    """The group's pooled gaze on the training stimuli, with the blur that best predicts each from the rest."""
    shape = (CENTRE_GRID, CENTRE_GRID)
    inner = [dealt.fold == fold for fold in np.unique(dealt.fold[training])]
    if len(inner) < 2:
        inner = [training & (np.arange(len(training)) % 2 == parity) for parity in (0, 1)]
    parts = [_histogram(pool, part[pool.segment], shape) for part in inner]
    whole = np.sum(parts, axis=0)

    def smoothed(gaze: Floats, sigma: float) -> Floats:
        return np.asarray(cv2.GaussianBlur(gaze, (0, 0), sigma, borderType=cv2.BORDER_REFLECT))

    def fit(sigma: float) -> float:
        return sum(nss(smoothed(whole - part, sigma), part) for part in parts if part.any())

    return smoothed(whole, max(CENTRE_BLURS_CELLS, key=fit))


def _floored(values: Floats) -> Floats:
    """The same floor as the model's maps have, or KL would punish an empty cell without bound."""
    return np.asarray(values / values.mean() * (1 - UNIFORM_SHARE) + UNIFORM_SHARE)


def _measure(
    model: Floats, centre: Floats, viewers: Sequence[Pool], canvas: Canvas, segment: int
) -> dict[str, dict[str, float]]:
    each = [_histogram(pool, during, model.shape) for pool in viewers if (during := pool.segment == segment).any()]
    gaze = np.sum(each, axis=0)

    def smoothed(values: Floats) -> Floats:
        return blur(np.maximum(values, 0), canvas, segment, FIXATION_BLUR_DEG)

    observed = smoothed(gaze)
    resized = _floored(cv2.resize(centre, model.shape[::-1]).astype(float))
    measured = {
        source: {name: metric(saliency, gaze) for name, metric in AT_GAZE.items()}
        | {name: metric(saliency, observed) for name, metric in AGAINST_MAP.items()}
        for source, saliency in (("centre", resized), ("model", model))
    }
    # The ceiling predicts each viewer from the others, and each half of the viewers' map from the other half's.
    singles = [(smoothed(gaze - viewer), viewer) for viewer in each[:CEILING_VIEWERS]]
    halves = [smoothed(np.sum(each[start::2], axis=0)) for start in (0, 1)]
    measured["other_viewers"] = {
        name: float(np.mean([metric(others, viewer) for others, viewer in singles])) for name, metric in AT_GAZE.items()
    } | {
        name: float(np.mean([metric(_floored(first), second) for first, second in (halves, halves[::-1])]))
        for name, metric in AGAINST_MAP.items()
    }
    return measured


def _example(
    experiment: Experiment, segment: int, pool: dict[str, Pool], densities: dict[str, dict[int, Floats]]
) -> Example:
    atlas = experiment.atlas
    timeline, features = atlas.timelines[atlas.stimulus[segment]], experiment.stimuli[atlas.stimulus[segment]]
    assert features is not None
    gaze = (_histogram(group_pool, group_pool.segment == segment, timeline.grid) for group_pool in pool.values())
    return Example(
        caption=f"{timeline.name}, {atlas.start_ms[segment] / 1000:.1f} s" if timeline.is_moving else timeline.name,
        frame_jpeg=features.frames_jpeg[segment - atlas.first_segment[atlas.stimulus[segment]]],
        observed=tuple(blur(histogram, experiment.canvas, segment, FIXATION_BLUR_DEG) for histogram in gaze),
        predicted=tuple(by_segment[segment] for by_segment in densities.values()),
    )
