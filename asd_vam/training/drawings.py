"""A study's drawn regions, read from its files and held against its stimuli."""

from asd_vam.core.errors import InputError
from asd_vam.core.text import folded
from asd_vam.features.catalogue import FEATURES
from asd_vam.stimuli.begaze import read_begaze
from asd_vam.stimuli.drawing import Drawing
from asd_vam.stimuli.media import probe
from asd_vam.stimuli.records import Media
from asd_vam.stimuli.regions import Region
from asd_vam.study.study import Stimulus, Study

# A shape may reach past the edge. One that reaches this many stimulus widths is in other units.
_FARTHEST_SHARE = 3


def study_drawings(study: Study) -> list[tuple[Drawing, ...]]:
    """Per stimulus. Names that differ only in case are one name, and one that is taken gets `drawn_` in front."""
    taken = {folded(name) for name in (*FEATURES, *(name for item in study.stimuli for name in item.masks))}
    spellings: dict[str, str] = {}
    drawings = []
    for item in study.stimuli:
        media = probe(study.file(item.file)) if item.file and item.regions else None
        own = []
        for region in (one for entry in item.regions for one in _regions_in(study, item, entry, media)):
            name = spellings.setdefault(folded(region.name), region.name.strip())
            where = f"{study.path}: the region '{name}' of '{item.name}'"
            length_ms = (media and media.duration_ms) or item.duration_ms
            own.append(_checked(f"drawn_{name}" if folded(name) in taken else name, region, length_ms, where))
        drawings.append(tuple(own))
    return drawings


def _regions_in(study: Study, item: Stimulus, entry: Region, media: Media | None) -> list[Region]:
    if entry.file is None:
        return [entry]
    if entry.size_px:
        size_px = entry.size_px
    elif media and not media.stored_size_px:
        size_px = media.width_px, media.height_px
    else:
        why = "is stored in another size than it is shown" if media else "has no file"
        raise InputError(
            f"{study.path}: '{item.name}' {why}, so the pixels of {entry.file} cannot be placed. Add "
            f"`size_px: [width, height]`, the stimulus's size in BeGaze."
        )
    shared = {"size_px": size_px, "start_ms": entry.start_ms, "end_ms": entry.end_ms, "feature": entry.feature}
    return [region.model_copy(update=shared) for region in read_begaze(study.file(entry.file))]


def _checked(name: str, region: Region, length_ms: float | None, where: str) -> Drawing:
    if not any(frame.visible for frame in region.frames):
        raise InputError(f"{where} is never visible. Give it a key frame with a shape, or remove it.")
    drawing = Drawing.of(name, region)
    if length_ms and drawing.first_ms >= length_ms:
        raise InputError(
            f"{where} begins at {drawing.first_ms:.0f} ms, after the end ({length_ms:.0f} ms). Give times from the "
            f"stimulus's own start."
        )
    corners = drawing.corners[drawing.visible]
    low, high = corners.min(axis=1), corners.max(axis=1)
    if not (high > low).all(axis=1).any():
        raise InputError(f"{where} has no width or no height. Give a box as [left, top, width, height].")
    if abs(corners).max() > _FARTHEST_SHARE or (low.min(axis=0) >= 1).any() or (high.max(axis=0) <= 0).any():
        size = "its {:g} x {:g} pixels".format(*region.size_px) if region.size_px else "0..1"
        raise InputError(
            f"{where} lies outside {size}. Give shares of the stimulus, or pixels with `size_px: [width, height]` of "
            f"the picture on which it was drawn."
        )
    if region.size_px and (abs(corners) * region.size_px).max() <= 1:
        raise InputError(f"{where} lies within the first pixel. For shares of the stimulus, remove `size_px`.")
    return drawing
