"""The regions that SMI's BeGaze exports as XML. Places are the stimulus's pixels, and times are microseconds."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from asd_vam.core.errors import InputError
from asd_vam.core.yaml_files import as_record
from asd_vam.stimuli.regions import Region, SizePx

_AGAIN = "Export the regions again from BeGaze's AOI editor."


def read_begaze(text: str, file: str, size_px: SizePx) -> list[Region]:
    """Without those that are switched off, or never visible."""
    try:
        root = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise InputError(f"{file}: this is not whole XML ({error}). {_AGAIN}") from error
    enabled = [entry for entry in root.iterfind("{*}DynamicAOI") if _is_on(entry, "Enabled")]
    regions = [_region(entry, size_px, f"{file}, region '{_text(entry, 'Name')}'") for entry in enabled]
    if not (regions := [region for region in regions if any(frame.visible for frame in region.key_frames)]):
        raise InputError(f"{file}: it holds no DynamicAOI that is enabled and visible. {_AGAIN}")
    return regions


def _region(entry: Element, size_px: SizePx, where: str) -> Region:
    if (kind := _text(entry, "Type").lower()) not in ("rectangle", "ellipse", "polygon"):
        raise InputError(f"{where}: its Type is '{_text(entry, 'Type')}'. Draw a rectangle, an ellipse or a polygon.")
    # On a picture there may be no key frames, and the entry's own points are the shape.
    frames = entry.findall("{*}KeyFrames/{*}KeyFrame") or [entry]
    if entry.findall("{*}TrackedKeyFrames/*"):
        raise InputError(f"{where}: it has tracked key frames, which cannot be read. Set its key frames by hand.")
    try:
        by_time = {float(_text(frame, "Timestamp") or 0) / 1000: _key_frame(frame, kind, where) for frame in frames}
    except ValueError as error:
        raise InputError(f"{where}: a place or a time is no number ({error}). {_AGAIN}") from error
    key_frames = [frame | {"time_ms": time_ms} for time_ms, frame in by_time.items()]
    return as_record(Region, {"name": _text(entry, "Name"), "key_frames": key_frames, "size_px": size_px}, where)


def _key_frame(frame: Element, kind: str, where: str) -> dict[str, object]:
    points = [(float(_text(point, "X")), float(_text(point, "Y"))) for point in frame.iterfind("{*}Points/{*}Point")]
    shown: dict[str, object] = {"visible": _is_on(frame, "Visible"), "angle_deg": float(_text(frame, "Angle") or 0)}
    if kind == "polygon":
        return shown | {kind: points}
    if len(points) != 2:
        raise InputError(f"{where}: a {kind} has two points, and this has {len(points)}. {_AGAIN}")
    (left, right), (top, bottom) = map(sorted, zip(*points, strict=True))
    return shown | {kind: (left, top, right - left, bottom - top)}


def _text(element: Element, name: str) -> str:
    return element.findtext(f"{{*}}{name}", "").strip()


def _is_on(element: Element, name: str) -> bool:
    return _text(element, name).lower() not in ("false", "0")
