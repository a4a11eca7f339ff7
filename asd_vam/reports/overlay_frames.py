"""What each frame of the overlay video shows."""

from collections.abc import Iterator

import numpy as np

from asd_vam.features.analysis import Analysis
from asd_vam.features.grid import grid_size
from asd_vam.features.people.hands import GESTURES
from asd_vam.features.people.semantic import semantic_maps
from asd_vam.features.people.tracks import on_frame
from asd_vam.reports.overlay_video import OverlayFrame, overlay_size


def overlay_frames(analysis: Analysis) -> Iterator[OverlayFrame]:
    area, people = analysis.picture_area, analysis.people()
    shots = {index: shot for shot in analysis.shots for index in shot.frames}
    for index, (_, pixels) in enumerate(analysis.source.frames(overlay_size(area.width, area.height), area)):
        faces, hands = on_frame(people.faces, index), on_frame(people.hands, index)
        left_to_right = faces[np.argsort(faces["centre"][:, 0])]
        notes = [f"expression {face['expression']:.1f}" for face in left_to_right[:3]]
        notes += [GESTURES[gesture] for gesture in hands["gesture"] if gesture]
        if index in shots and shots[index].biological:
            notes.insert(0, f"biological: {shots[index].biological}")
        maps = semantic_maps(faces, hands, people.masks[index], grid_size(area)) if index in shots else {}
        yield OverlayFrame(float(analysis.edges_ms[index]), pixels, maps, notes)
