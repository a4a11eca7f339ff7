"""Stimulus names as trackers, studies and file systems spell them."""

import re

from asd_vam.core.text import folded

VIDEO_SUFFIXES = (".mp4", ".m4v", ".avi", ".mov", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".ogv", ".xvd", ".flv")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".gif")
MEDIA_SUFFIXES = VIDEO_SUFFIXES + PICTURE_SUFFIXES
# Word processors replace these as one types.
_TYPOGRAPHY = str.maketrans("–—‘’", "--''")
# What Tobii Pro Lab, Tobii Studio and BeGaze write while no stimulus is up.
_PLACEHOLDERS = {"", "-", "eyetracker calibration", "no media", "noimage"}


def stimulus_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, Unicode form, folder or media extension."""
    key = re.split(r"[/\\]", folded(name).translate(_TYPOGRAPHY).rstrip("/\\"))[-1]
    return (key.rpartition(".")[0] if key.endswith(MEDIA_SUFFIXES) else key).strip() or key


def is_stimulus(name: str) -> bool:
    return folded(name) not in _PLACEHOLDERS


def is_media_file(name: str) -> bool:
    return folded(name).endswith(MEDIA_SUFFIXES)
