"""What a drafted study leaves for the user to supply or decide."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from asd_vam.core.errors import listing
from asd_vam.core.geometry import Screen
from asd_vam.study.draft import SCREEN_HINTS, STUDY_FILE, TABLE_FILE
from asd_vam.study.survey import Exports, Roll


@dataclass(frozen=True)
class Draft:
    written: tuple[Path, ...]
    participants: int
    recordings: int
    stimuli: int
    to_do: tuple[str, ...]
    """What only the user can supply or decide."""


def table_to_do(roll: Roll, table: str | None) -> Iterator[str]:
    yield (
        f"{table} was there already and is left as it is." if table else f"Fill in each person's group in {TABLE_FILE}."
    )
    if roll.clash:
        one, other = roll.clash
        yield (
            f"The same id is used in several folders, as {one.recording.participant} is in {one.place} and "
            f"{other.place}. "
            + ("Each needs its own row. " if table else f"Each has its own row, under `{roll.column}`. ")
            + "The column with the folder's name must be `site` for different children, and `visit` for the same ones."
        )


def exports_to_do(exports: Exports, screen: Screen | None, stated: dict[str, float]) -> Iterator[str]:
    if screen is None and len(stated) < len(SCREEN_HINTS):
        yield f"Fill in the screen's measures in {STUDY_FILE}."
    if screen is None and stated.keys() - {"width_px", "height_px"}:
        yield "Check the screen's size and distance. They are from the exports, which repeat what was once typed in."
    resolutions = {filing.recording.screen_px for filing in exports.filings if filing.recording.screen_px}
    if len(resolutions | ({(screen.width_px, screen.height_px)} if screen else set())) > 1:
        sizes = listing(f"{width} × {height}" for width, height in sorted(resolutions))
        yield f"The exports state {sizes} pixels. Mend the screen or, if there were several, give each under `sites:`."
    if exports.unknown:
        yield f"No reader knows {listing(exports.unknown, 5)}. If they hold gaze, add a `columns:` mapping for them."
    yield from (f"Left out: {refusal}" for refusal in exports.refusals)
