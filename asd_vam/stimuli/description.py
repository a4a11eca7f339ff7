"""The file beside a video that we made: one item for a study's `stimuli:` list."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from asd_vam.core.files import write_text
from asd_vam.stimuli.records import Scene, Target, description_path


def write_description(
    video: Path,
    name: str,
    scenes: Sequence[Scene],
    targets: Sequence[Target],
    placement: str | Sequence[float] = "fit",
    notes: Sequence[str] = (),
) -> None:
    timed = {"scenes": scenes, "targets": targets}
    description = {
        "name": name,
        "file": video.name,
        "placement": placement if isinstance(placement, str) else list(placement),
        **{
            key: [item.model_dump(mode="json", exclude_none=True) for item in items]
            for key, items in timed.items()
            if items
        },
    }
    comments = ("One item for a study's `stimuli:` list. Make `file` relative to the study.", *notes)
    # A mapping of plain values alone would else be written on one line.
    style = None if scenes or targets else False
    text = yaml.safe_dump(description, sort_keys=False, allow_unicode=True, default_flow_style=style)
    write_text(description_path(video), "".join(f"# {comment}\n" for comment in comments) + text)
