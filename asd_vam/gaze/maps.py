"""All that a cohort's gaze has left behind, over a whole atlas."""

from dataclasses import dataclass

from asd_vam.core.records import Flags, Floats
from asd_vam.gaze.atlas import Atlas
from asd_vam.gaze.crowd import Crowd

REFERENCE, CASE = 0, 1
"""The order of the groups in every array."""


@dataclass(frozen=True, eq=False)
class GroupMaps:
    """Each group's attention: of a whole atlas as (group, cell), or of one stimulus as (group, segment, y, x)."""

    values: Floats
    """float16: gaze density with mean 1, or 0 and 1 under the vote `hits`."""
    usable: Flags
    """(segment,): both groups have a map."""


@dataclass(frozen=True, eq=False)
class Maps:
    atlas: Atlas
    groups: GroupMaps
    crowd: Crowd
    typical_path: Floats | None = None
    """(moment of the crowd, xy): the reference group's median place."""
