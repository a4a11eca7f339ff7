"""Still pictures as a viewer shows them: upright, 8-bit RGB, with nothing transparent."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from asd_vam.core.errors import InputError

Pixels = NDArray[np.uint8]
Size = tuple[int, int]
"""Width, then height."""

# Twice an 8K screen. Decoding more would break the memory limit.
MAX_PIXELS = 70_000_000
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "GIF", "PPM")


def picture_size(path: Path) -> Size | None:
    """The upright size of a still picture, or None for any other file, an animation included."""
    try:
        with Image.open(path, formats=_FORMATS) as picture:
            if picture.format in ("GIF", "PNG", "WEBP") and getattr(picture, "is_animated", False):
                return None
            refuse_oversized(path, *picture.size)
            return ImageOps.exif_transpose(picture).size
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: over {MAX_PIXELS // 10**6} megapixels. Save it at the screen's size.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path}: the picture is truncated or damaged ({error}). Copy or save it again.") from error


def refuse_oversized(path: Path, width_px: int, height_px: int) -> None:
    if width_px * height_px > MAX_PIXELS:
        raise InputError(
            f"{path}: {width_px} x {height_px} is over {MAX_PIXELS // 10**6} megapixels. Save it at the screen's size."
        )


def read_picture(path: Path, longest_px: int, backdrop: int) -> Pixels:
    """No larger than `longest_px`, over a grey of level `backdrop`."""
    with Image.open(path, formats=_FORMATS) as stored:
        picture = ImageOps.exif_transpose(stored)
    if picture.mode.startswith(("I", "F")):
        # Pillow's own conversion clips deep greys to white instead of scaling them.
        levels = np.nan_to_num(np.asarray(picture, np.float32)) * (255 if picture.mode == "F" else 1 / 257)
        picture = Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((longest_px, longest_px))
    if picture.mode == "RGBA":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, (backdrop,) * 3), picture).convert("RGB")
    return np.asarray(picture)
