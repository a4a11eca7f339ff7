"""A trained model: the maps of its stimuli and all else that screening needs."""

from dataclasses import dataclass
from datetime import date

from asd_vam.core.records import Flags, Floats, Record
from asd_vam.core.settings import Settings
from asd_vam.maps.timeline import Timeline
from asd_vam.model.validation import Cohort, Validation
from asd_vam.study.setup import Groups, Setup

REFERENCE, CASE = 0, 1
"""The order of the groups in every array."""


class ModelInfo(Record):
    name: str
    trained_on: date
    simulated: bool
    groups: Groups
    settings: Settings
    versions: dict[str, str]
    setups: tuple[Setup, ...]
    """The screen and reader of each site. The study's own, without a site, comes first."""
    timelines: tuple[Timeline, ...]
    stimulus_width_deg: dict[str, float]
    """How wide each stimulus was for the cohort (median)."""
    usual_lag_ms: float
    """How far the cohort's own gaze ran behind the maps (median)."""
    cutoff: float
    """A score above this gets the case label."""
    cohort: Cohort
    validation: Validation
    training_digests: tuple[str, ...]
    """Short one-way digests, sorted, that recognise a recording which the model was trained on."""

    @property
    def research_only(self) -> bool:
        return self.settings.research_only

    @property
    def marks(self) -> tuple[str, ...]:
        return marks(self.simulated, self.research_only)


def marks(simulated: bool, research_only: bool = False) -> tuple[str, ...]:
    """The words that every output must carry."""
    return ("SIMULATED",) * simulated + ("RESEARCH ONLY",) * research_only


@dataclass(frozen=True, eq=False)
class GroupMaps:
    """Both groups' maps of one stimulus."""

    values: Floats
    """(group, segment, y, x), float16: gaze density with mean 1, or 0 and 1 under the vote `hits`."""
    usable: Flags
    """(segment,): both groups have a map."""


@dataclass(frozen=True, eq=False)
class ModelStimulus:
    maps: GroupMaps
    reference: Floats
    """(segment,): evidence above this votes for the case group."""
    regions: dict[str, Floats]
    """(segment, y, x) masks; none for a stimulus without a file."""
    frames_jpeg: tuple[bytes, ...]
    """One per segment; none for a stimulus without a file."""


@dataclass(frozen=True, eq=False)
class Model:
    info: ModelInfo
    stimuli: tuple[ModelStimulus, ...]
    """In the order of `info.timelines`."""
    file_name: str = ""
    file_sha256: str = ""
