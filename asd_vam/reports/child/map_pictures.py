"""A segment's frame, and each group's map laid over it."""

import io

import numpy as np
from PIL import Image, ImageColor

from asd_vam.core.records import Floats
from asd_vam.gaze.maps import CASE, REFERENCE
from asd_vam.model.model import ModelStimulus
from asd_vam.reports.pdf.style import PANEL, REFERENCE_COLOUR

PICTURE_PX = 480
"""The longer side: about 200 dpi at a third of the page."""
# The case group's orange is darkened here, so that its map still shows in a grey print.
_MAP_COLOURS = {REFERENCE: REFERENCE_COLOUR, CASE: "#a85000"}


def segment_pictures(stimulus: ModelStimulus, segment: int) -> list[Image.Image]:
    """The frame (blank for a stimulus without a file), then each group's map. Norms have one group."""
    rows, columns = stimulus.maps.values.shape[2:]
    frame = Image.new("RGB", (columns, rows), PANEL)
    if stimulus.frames_jpeg:
        frame = Image.open(io.BytesIO(stimulus.frames_jpeg[segment]), formats=["JPEG"]).convert("RGB")
    scale = PICTURE_PX / max(frame.size)
    size = max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)
    frame = frame.resize(size, Image.Resampling.BICUBIC)
    faded = frame.convert("L").point(lambda grey: 192 + grey * 56 // 255).convert("RGB")
    maps = stimulus.maps.values[:, segment].astype(np.float32)
    if not stimulus.maps.usable[segment]:
        return [frame, *(faded.copy() for _ in maps)]
    return [frame, *(_overlay(faded, density, _MAP_COLOURS[group]) for group, density in enumerate(maps))]


def as_jpeg(picture: Image.Image) -> bytes:
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


def _overlay(frame: Image.Image, density: Floats, colour: str) -> Image.Image:
    height = (density - density.min()) / (np.ptp(density) or 1)
    # The power keeps a second, weaker place of interest visible beside the peak.
    opacity = Image.fromarray((250 * height**0.6).astype(np.uint8)).resize(frame.size, Image.Resampling.BICUBIC)
    return Image.composite(Image.new("RGB", frame.size, ImageColor.getrgb(colour)), frame, opacity)
