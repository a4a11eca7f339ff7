"""A study's drawn regions, read from its files and held against its stimuli."""

from dataclasses import replace

from asd_vam.core.errors import InputError
from asd_vam.core.geometry import Rect
from asd_vam.core.text import decode, folded
from asd_vam.features.catalogue import FEATURES
from asd_vam.stimuli.begaze import read_begaze
from asd_vam.stimuli.drawing import Drawing
from asd_vam.stimuli.interest_areas import read_interest_areas
from asd_vam.stimuli.media import probe
from asd_vam.stimuli.records import Media
from asd_vam.stimuli.regions import Region, SizePx
from asd_vam.study.placement import media_on_screen
from asd_vam.study.study import Stimulus, Study

MAX_FILE_MB = 50
# A shape may reach past the edge. One that reaches this many stimulus widths is in other units.
_FARTHEST_SHARE = 3


def study_drawings(study: Study) -> list[tuple[Drawing, ...]]:
    """Per stimulus. Names that differ only in case are one name, and one that is taken gets `drawn_` in front."""
    taken = {folded(name) for name in (*FEATURES, *(name for item in study.stimuli for name in item.masks))}
    spellings: dict[str, str] = {}
    drawings = []
    for item in study.stimuli:
        media = probe(study.file(item.file)) if item.file and item.regions else None
        length_ms = (media and media.duration_ms) or item.duration_ms
        drawn = []
        for region in (region for entry in item.regions for region in _regions_in(study, item, entry, media)):
            name = spellings.setdefault(folded(region.name), region.name.strip())
            where = f"{study.path}: the region '{name}' of '{item.name}'"
            drawing = _checked(f"drawn_{name}" if folded(name) in taken else name, region, length_ms, where)
            # Its corners are shares by now, and a stated size says of what.
            placed = region.model_copy(update={"size_px": item.size_px or region.size_px})
            drawn.append(replace(drawing, region=placed))
        drawings.append(tuple(drawn))
    return drawings


def _regions_in(study: Study, item: Stimulus, entry: Region, media: Media | None) -> list[Region]:
    if entry.file is None:
        return [entry]
    path = study.file(entry.file)
    if not path.is_file():
        raise InputError(f"{path}: there is no such file of regions. Paths start at study.yaml.")
    if path.stat().st_size > MAX_FILE_MB * 1e6:
        raise InputError(f"{path}: a file of regions may have {MAX_FILE_MB} MB. Export fewer key frames.")
    text = decode(path.read_bytes(), path.name)
    if text.lstrip().startswith("<") or path.suffix.casefold() == ".xml":
        regions = read_begaze(text, str(path), _size_in_begaze(study, item, entry, media))
    else:
        regions = read_interest_areas(text, str(path), _place_on_screen(study, item, entry, media))
    shared = {"start_ms": entry.start_ms, "end_ms": entry.end_ms, "feature": entry.feature}
    return [region.model_copy(update=shared) for region in regions]


def _size_in_begaze(study: Study, item: Stimulus, entry: Region, media: Media | None) -> SizePx:
    if size_px := entry.size_px or item.size_px:
        return size_px
    if media and not media.stored_size_px:
        return media.width_px, media.height_px
    why = "is stored in another size than it is shown" if media else "has no file"
    raise InputError(
        f"{study.path}: '{item.name}' {why}, so the pixels of {entry.file} cannot be placed. Add "
        f"`size_px: [width, height]`, the stimulus's size in BeGaze."
    )


def _place_on_screen(study: Study, item: Stimulus, entry: Region, media: Media | None) -> Rect:
    """Of the stimulus, on the screen for which the areas were drawn. One of unknown size has shares of the screen."""
    setups = [setup for site in (None, *study.sites) if (setup := study.setup(site))]
    setups = [setup for setup in setups if (setup.screen.width_px, setup.screen.height_px) == entry.size_px] or setups
    size_px = (media.width_px, media.height_px) if media else item.size_px
    places = set()
    for setup in setups:
        width, height = entry.size_px or (setup.screen.width_px, setup.screen.height_px)
        screen = setup.screen.model_copy(update={"width_px": width, "height_px": height})
        whole = Rect(0, 0, width, height)
        places.add(media_on_screen(setup.placement or item.placement, screen, *size_px) if size_px else whole)
    if len(places) > 1:
        raise InputError(
            f"{study.path}: {entry.file} is in screen pixels, and the sites show '{item.name}' at different places. "
            f"Add `size_px: [width, height]` of the screen for which it was drawn, or write its regions in the study."
        )
    return places.pop()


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
