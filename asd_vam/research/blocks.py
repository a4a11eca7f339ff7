"""What is ranked: each feature, and the sets of features that stand in for each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from asd_vam.features.catalogue import PYRAMID_BANDS, Level, feature_family, feature_level

Kind = Literal["family", "feature", "block", "level"]


@dataclass(frozen=True)
class Block:
    name: str
    level: str
    family: str | None
    """None for a level, which holds several."""
    kind: Kind
    columns: tuple[int, ...]


def blocks_of(names: Sequence[str]) -> list[Block]:
    """Families first. One is called `face family`, since `face` is a feature."""
    features = [
        Block(name, feature_level(name), feature_family(name), "feature", (column,))
        for column, name in enumerate(names)
    ]
    blocks = []
    for family in dict.fromkeys(feature.family for feature in features):
        members = [feature for feature in features if feature.family == family]
        blocks.append(Block(f"{family} family", members[0].level, family, "family", _columns(members)))
    blocks += features
    if len(bands := [feature for feature in features if feature.name in PYRAMID_BANDS]) > 1:
        blocks.append(Block("pyramid", "pixel", bands[0].family, "block", _columns(bands)))
    for level in get_args(Level):
        if members := [feature for feature in features if feature.level == level]:
            blocks.append(Block(f"all_{level}", level, None, "level", _columns(members)))
    return blocks


def _columns(features: Sequence[Block]) -> tuple[int, ...]:
    return tuple(feature.columns[0] for feature in features)
