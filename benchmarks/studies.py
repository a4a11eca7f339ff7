"""Where the real studies are, and which learner each can take."""

import os
from pathlib import Path

from asd_vam.study.study import read_study


def folder_of(name: str) -> Path:
    """A set in ASD_VAM_DATA, or the path of a study such as the demo's."""
    folder = Path(os.environ["ASD_VAM_DATA"]) / name
    return folder if folder.exists() else Path(name)


def learner_for(folder: Path) -> str:
    return "forest" if all(item.file for item in read_study(folder).stimuli if item.votes) else "observed"
