"""Pooled gaze against the stimulus: faults that no single recording gives away."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from asd_vam.checking.findings import Problem, warning
from asd_vam.checking.viewers import Checked
from asd_vam.core.records import Floats
from asd_vam.gaze.points import Points

# Fewer people can all look to one side by chance.
_POOLED_PEOPLE = 5
# A side preference moves mean gaze by up to a quarter of the width, but not up or down as well. Faces pull it
# up by about a tenth. A wrong resolution moves both, towards the top left or the bottom right.
_OFF_CENTRE = 0.13
# The median is 0% for adults and 1% for children; a screen given a third too small makes it 6% to 13%.
_OFF_STIMULUS_SHARE = 0.05
_SIZE_RATIO = 1.2
_BIN_MS, _NEEDED_BINS, _MIRRORED_CORRELATION = 1000, 8, -0.4
_POOLED_AT_MOST = 200


def check_alignment(viewers: Sequence[Checked]) -> Iterator[Problem]:
    sites = {site: members for site, members in by_site(viewers).items() if len(members) >= _POOLED_PEOPLE}
    for site, members in sites.items():
        x, y = np.median(
            [centre for viewer in members for centre in _centres(_by_stimulus(viewer))] or [np.full(2, 0.5)], axis=0
        )
        if abs(y - 0.5) > 2 * _OFF_CENTRE or (min(abs(x - 0.5), abs(y - 0.5)) > _OFF_CENTRE and (x < 0.5) == (y < 0.5)):
            yield warning(
                f"Gaze{site and ' at '}{site} centres on {x:.0%} of the stimulus's width and {y:.0%} of its height. "
                f"Unless that is where the action is, `screen`, `placement` or the origin is wrong: see the pictures."
            )
        off_share = np.median([viewer.quality.off_stimulus_share or 0 for viewer in members])
        if off_share > _OFF_STIMULUS_SHARE:
            yield warning(
                f"The typical viewer{site and ' at '}{site} has {off_share:.0%} of their gaze off the stimulus. "
                f"`screen` or `placement` is probably wrong: see the pictures."
            )
    courses = {site: _course(members) for site, members in sites.items()}
    for site_a, site_b in combinations(sites, 2):
        yield from _mirrored(courses[site_a], courses[site_b], f"{site_a} and {site_b}")
        yield from _sizes_differ(sites[site_a], sites[site_b], f"{site_a} and {site_b}")


def by_site(viewers: Sequence[Checked]) -> dict[str, list[Checked]]:
    """The largest first."""
    sites = defaultdict(list)
    for viewer in viewers:
        sites[viewer.participant.site or ""].append(viewer)
    return dict(sorted(sites.items(), key=lambda pair: -len(pair[1])))


def _by_stimulus(viewer: Checked) -> list[Points]:
    points = viewer.gaze.points
    return [points[points.stimulus == stimulus] for stimulus in np.unique(points.stimulus)]


def _centres(parts: Sequence[Points]) -> list[Floats]:
    return [np.average([points.x, points.y], axis=1, weights=points.weight_ms) for points in parts]


def _course(viewers: Sequence[Checked]) -> dict[tuple[int, int], Floats]:
    """Mean gaze in each second of each stimulus."""
    sums: dict[tuple[int, int], Floats] = defaultdict(lambda: np.zeros(3))
    for points in (part for viewer in viewers[:_POOLED_AT_MOST] for part in _by_stimulus(viewer)):
        seconds = (points.time_ms // _BIN_MS).astype(int)
        totals = np.array(
            [np.bincount(seconds, points.weight_ms * part) for part in (points.x.clip(0, 1), points.y.clip(0, 1), 1)]
        )
        for second in np.flatnonzero(totals[2]):
            sums[int(points.stimulus[0]), int(second)] += totals[:, second]
    return {key: total[:2] / total[2] for key, total in sums.items()}


def _mirrored(
    course_a: dict[tuple[int, int], Floats], course_b: dict[tuple[int, int], Floats], sites: str
) -> Iterator[Problem]:
    pairs = np.array([(course_a[key], course_b[key]) for key in sorted(course_a.keys() & course_b.keys())])
    for axis, direction in enumerate(("left and right", "up and down") if len(pairs) >= _NEEDED_BINS else ()):
        if np.ptp(pairs[..., axis], axis=0).all() and np.corrcoef(pairs[..., axis].T)[0, 1] < _MIRRORED_CORRELATION:
            yield warning(
                f"At {sites}, gaze moves {direction} in opposite ways. One of them has that axis reversed, or showed "
                f"a mirrored stimulus: see the pictures, and mend its `origin` under `columns:`."
            )


def _sizes_differ(site_a: Sequence[Checked], site_b: Sequence[Checked], sites: str) -> Iterator[Problem]:
    first, second = (
        {showing.stimulus: showing.size_deg[0] for viewer in site for showing in viewer.gaze.showings}
        for site in (site_a, site_b)
    )
    if shared := sorted(first.keys() & second.keys()):
        first_deg, second_deg = np.median([(first[index], second[index]) for index in shared], axis=0)
        if max(first_deg, second_deg) > _SIZE_RATIO * min(first_deg, second_deg):
            yield warning(
                f"At {sites}, the stimuli were {first_deg:.0f}° and {second_deg:.0f}° wide. Gaze is scaled to match, "
                f"but size changes how people look: check `screen` and `placement`, and evaluate with --split site."
            )
