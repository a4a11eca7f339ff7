"""Every feature by name. docs/features.md defines them."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from types import CodeType
from typing import Any, Literal, get_args

from numpy.typing import NDArray

from asd_vam.core.errors import InputError

Level = Literal["pixel", "object", "semantic", "learned"]
Extractor = Callable[[NDArray[Any]], Any]


@dataclass(frozen=True)
class Feature:
    level: Level
    family: str
    """Features of one family say much the same and stand in for each other, so they are ranked together."""
    highest: float = 1
    """Built-in features lie between 0 and this."""
    extractor: Extractor | None = None
    """Only a user's own feature has one. It takes a batch of frames."""
    key: tuple[object, ...] | None = None
    """Changes whenever the extractor's maps would. Without it, they are not cached."""


# Named by the edges that each band answers to, in the thesis's order.
PYRAMID_BANDS = (
    "pyramid_highpass",
    *(
        f"pyramid_{scale}_{edges}"
        for scale in ("fine", "medium", "coarse")
        for edges in ("vertical", "rising", "horizontal", "falling")
    ),
)
SCENE_FEATURES = ("scene_centre", "biological_scene", "geometric_scene")
FACE_PARTS = ("t_zone", "eyes", "nose", "mouth")
NEAREST_FACE_FEATURES = (
    "face_distance",
    "face_distance_in_faces",
    "eyes_distance",
    "mouth_distance",
    "face_size",
    "face_prominence",
    "mouth_movement",
)

FEATURES: dict[str, Feature] = {
    **dict.fromkeys(PYRAMID_BANDS, Feature("pixel", "texture", inf)),
    "itti_colour": Feature("pixel", "colour"),
    **dict.fromkeys(("itti_intensity", "itti_orientation"), Feature("pixel", "texture")),
    **dict.fromkeys(("red", "green", "blue"), Feature("pixel", "colour")),
    "motion": Feature("object", "motion", inf),
    **dict.fromkeys(("screen_centre", "scene_centre"), Feature("object", "centre")),
    **dict.fromkeys(("biological_scene", "geometric_scene"), Feature("object", "scene")),
    "horizon": Feature("object", "centre"),
    # Found by its colour, but it marks people: among the colours it would make looks at people pass for those.
    "skin": Feature("semantic", "body"),
    "face": Feature("semantic", "face"),
    "person": Feature("semantic", "body"),
    **dict.fromkeys(FACE_PARTS, Feature("semantic", "face parts")),
    **dict.fromkeys(("expression", "gaze_direction"), Feature("semantic", "face")),
    **dict.fromkeys(("hand_gesture", "hands"), Feature("semantic", "body")),
    **{
        name: Feature("semantic", "face parts" if name in ("eyes_distance", "mouth_distance") else "face")
        for name in NEAREST_FACE_FEATURES
    },
}
BUILT_IN_FEATURES = tuple(FEATURES)
DEFAULT_FEATURES = BUILT_IN_FEATURES
# It is fitted to gaze, so a stimulus alone does not give it.
LEARNED = "learned"
FEATURES[LEARNED] = Feature("learned", LEARNED, inf)


def feature_level(name: str) -> Level:
    """A name outside the catalogue is a study's mask, which marks something by its meaning."""
    return FEATURES[name].level if name in FEATURES else "semantic"


def feature_family(name: str) -> str:
    """A study's mask is a family of its own."""
    return FEATURES[name].family if name in FEATURES else name


def register_feature(
    name: str, level: Level = "semantic", family: str | None = None, *, batched: bool = False, version: object = None
) -> Callable[[Extractor], Extractor]:
    """Add a feature. Decorates a function from an RGB frame, (y, x, 3) uint8, to a (y, x) map of any size.

    Args:
        name: What `features=[...]` calls it. Registering a name again replaces that feature.
        level: The block that it is ranked with: "pixel", "object" or "semantic".
        family: The features that it can stand in for, such as "colour". By default it is a family of its own.
        batched: The function takes several frames, (frame, y, x, 3), and gives a map for each. A network is faster so.
        version: With any number or text here, the maps are cached. They are made again when this or the function's
            own code changes. Change it yourself when a helper, a constant or a file that the function uses changes.

    Example:
        >>> @asd_vam.register_feature("brightness", level="pixel")
        ... def brightness(frame):
        ...     return frame.mean(axis=2) / 255
    """
    if name in (*BUILT_IN_FEATURES, LEARNED):
        raise InputError(f"There is already a feature named '{name}'. Choose another name.")
    if level not in get_args(Level):
        raise InputError(f"The feature '{name}' has the level '{level}'. Choose pixel, object, semantic or learned.")

    def register(extractor: Extractor) -> Extractor:
        def one_by_one(frames: NDArray[Any]) -> list[NDArray[Any]]:
            return list(map(extractor, frames))

        key = None if version is None else ("own", name, str(version), _instructions(getattr(extractor, "__code__", 0)))
        FEATURES[name] = Feature(level, family or name, inf, extractor if batched else one_by_one, key)
        return extractor

    return register


def _instructions(code: object) -> object:
    """What a function does, wherever it is written: in a notebook's cell, its source cannot be read."""
    if not isinstance(code, CodeType):
        return sorted(map(repr, code)) if isinstance(code, frozenset) else code
    return code.co_code, code.co_names, list(map(_instructions, code.co_consts))
