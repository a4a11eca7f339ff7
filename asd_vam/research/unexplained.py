"""How much of the predictable gaze the named features explain, and where the rest lies.

Gaze is predictable as far as the model with the learned feature predicts it better than the centre bias does. That is
measured as information gain (Kümmerer, Wallis and Bethge, PNAS 2015), on held-out pictures or scenes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from asd_vam.attention.maps import blur
from asd_vam.core.records import Floats
from asd_vam.research.held_out import shown_in
from asd_vam.research.held_out_maps import FIXATION_BLUR_DEG, HeldOutMaps
from asd_vam.research.resampling import resampled_means
from asd_vam.training.experiment import Experiment

PLACES_SHOWN = 15
# With less gain than this at the low end of its interval, there is no predictable gaze to share out.
_LEAST_BITS = 0.01


class Place(NamedTuple):
    caption: str
    frame_jpeg: bytes
    x: float
    """0..1 across the frame."""
    y: float


@dataclass(frozen=True, eq=False)
class Unexplained:
    held_out: str
    table: pd.DataFrame
    """A row per group: the bits that each model gains, the `explained_share`, and where the missed gaze falls."""
    places: pd.DataFrame
    """A row per group and picture or scene: the place at which the learned feature gains most. The largest first."""
    shown: dict[str, tuple[Place, ...]]
    """Each group's first places."""


def unexplained(experiment: Experiment, maps: HeldOutMaps) -> Unexplained:
    atlas, rng = experiment.atlas, np.random.default_rng(experiment.settings.seed)
    seen, first_cell, unit = np.flatnonzero(maps.seen), atlas.first_cell, maps.dealt.unit
    face, person = (_region(experiment, name) for name in ("face", "person"))
    kinds = {"faces": face, "bodies": np.maximum(person - face, 0), "other_things": 1 - np.maximum(person, face)}
    rows, places, shown = [], [], {}
    for group, densities in maps.densities.items():
        pool = maps.pools[group]
        # Each segment weighs the same.
        gaze = pool.histogram(atlas) * np.repeat(maps.seen / np.maximum(pool.viewers(atlas), 1), np.diff(first_cell))
        named, model = (gaze * np.log2(densities[source] / densities["centre"]) for source in ("named", "model"))
        bits = np.add.reduceat([named, model], first_cell[:-1], axis=1).T[seen]
        resampled = resampled_means(bits, [np.flatnonzero(unit[seen] == at).tolist() for at in set(unit[seen])], rng)
        share, low, high = np.nan, np.nan, np.nan
        if np.quantile(resampled[:, 1], 0.025) > _LEAST_BITS:
            share, (low, high) = np.divide(*bits.mean(axis=0)), np.quantile(np.divide(*resampled.T), [0.025, 0.975])
        gained = np.maximum(model - named, 0)
        rows.append(
            {"group": group, "named_bits": bits[:, 0].mean(), "all_bits": bits[:, 1].mean()}
            | {"explained_share": share, "ci_low": low, "ci_high": high}
            | {f"missed_on_{kind}": gained @ mask / max(gained.sum(), 1e-9) for kind, mask in kinds.items()}
            | {f"gaze_on_{kind}": gaze @ mask / gaze.sum() for kind, mask in kinds.items()}
        )
        peaks = pd.DataFrame([_peak(experiment, model - named, segment) for segment in seen.tolist()])
        peaks = peaks.sort_values("gain", ascending=False, kind="stable")
        peaks = peaks[~peaks["segment"].map(unit.__getitem__).duplicated()]
        first = peaks[["segment", "x", "y"]].head(PLACES_SHOWN).itertuples(index=False)
        shown[group] = tuple(Place(*shown_in(experiment, segment), x, y) for segment, x, y in first)
        places.append(peaks.drop(columns="segment").assign(group=group))
    columns = ["group", "stimulus", "start_ms", "x", "y", "gain"]
    return Unexplained(maps.dealt.unit_name, pd.DataFrame(rows), pd.concat(places, ignore_index=True)[columns], shown)


def _region(experiment: Experiment, name: str) -> Floats:
    """(cell,)"""
    atlas = experiment.atlas
    cells = np.zeros(atlas.first_cell[-1], np.float32)
    for of_stimulus, masks in zip(atlas.by_stimulus(cells), atlas.regions, strict=True):
        of_stimulus[:] = masks.get(name, 0)
    return cells


def _peak(experiment: Experiment, gained_bits: Floats, segment: int) -> dict[str, object]:
    """Its `gain` is about the bits that are gained within a degree or two of it."""
    atlas, canvas, stimulus = experiment.atlas, experiment.canvas, experiment.atlas.stimulus[segment]
    nearby = blur(atlas.picture(gained_bits, segment), canvas, segment, FIXATION_BLUR_DEG)
    y, x = (np.array(np.unravel_index(nearby.argmax(), nearby.shape)) + 0.5) / nearby.shape
    cells = 2 * np.pi * FIXATION_BLUR_DEG**2 * np.prod(canvas.cells_per_degree(stimulus))
    where = {"stimulus": atlas.timelines[stimulus].name, "start_ms": atlas.start_ms[segment], "x": x, "y": y}
    return {"segment": segment, **where, "gain": nearby.max() * cells}
