"""What was found in a stimulus, as plain values for features.json and faces.csv."""

from typing import Any

import numpy as np

from asd_vam.features.analysis import Analysis
from asd_vam.features.catalogue import feature_family, feature_level
from asd_vam.features.grid import grid_size
from asd_vam.features.records import StimulusFeatures

FACE_COLUMNS = ("frame", "left", "top", "right", "bottom", "score")


def face_boxes(analysis: Analysis) -> list[tuple[float, ...]]:
    """Rows of FACE_COLUMNS, in media pixels."""
    faces, area = analysis.people().faces, np.array(analysis.picture_area)
    corner, size = area[:2], area[2:]
    points = corner + np.clip(faces["points"] / grid_size(analysis.picture_area), 0, 1) * size
    boxes = np.hstack([points.min(axis=1), points.max(axis=1)]).round(1).tolist()
    return [(int(face["frame"]), *box, round(float(face["score"]), 2)) for face, box in zip(faces, boxes, strict=True)]


def feature_summary(found: StimulusFeatures, analysis: Analysis) -> dict[str, Any]:
    edges_ms = analysis.edges_ms.tolist()
    times = [{"start_ms": edges_ms[shot.first_frame], "end_ms": edges_ms[shot.stop_frame]} for shot in analysis.shots]
    timed_shots = list(zip(times, analysis.shots, strict=True))
    return {
        "media": found.media.model_dump() | {"frames": len(edges_ms) - 1},
        "picture_area": found.picture_area._asdict(),
        "features": list(found.names),
        "levels": {name: feature_level(name) for name in found.names},
        "families": {name: feature_family(name) for name in found.names},
        "means": dict(zip(found.names, found.maps.mean(axis=(0, 1, 2), dtype=float).round(5).tolist(), strict=True)),
        "not_applicable": list(found.not_applicable),
        "shots": [time | {"scene": shot.scene, "biological": shot.biological} for time, shot in timed_shots],
        "scenes": [time | {"biological": shot.biological} for time, shot in timed_shots if shot.biological],
        "segments": [segment.model_dump() for segment in found.segments],
    }
