"""Every choice that changes a result. A protocol is a set of values for these settings (see docs/method.md)."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from asd_vam.core.records import Record
from asd_vam.core.yaml_files import as_record


class Settings(Record):
    protocol: Literal["default", "thesis"] = "default"
    seed: int = Field(0, ge=0, lt=2**32)

    # Features and segments
    feature_set: str = "default"
    features: tuple[str, ...] = ()
    """Empty: the catalogue's default set, with the study's own masks."""
    backbone: str | None = None
    """A folder with the network of the feature `learned`. Without it, that is downloaded from Hugging Face."""
    min_max_scaling: bool = False
    motion_threshold: float | None = Field(None, gt=0)
    """Summed mean flow, as a share of the video's largest flow, that opens a segment. None: from `segment_ms`."""
    segment_ms: float = Field(250, ge=20, le=1000)

    # Learning
    reaction_ms: float = Field(150, ge=0, le=1000)
    """Gaze on a video is paired with the frames this long before it, which drew it there."""
    learner: str = "forest"
    sampling: Literal["gaze_time", "most_fixated"] = "gaze_time"
    trees: int = Field(40, ge=1, le=5000)
    features_per_split: int = Field(8, ge=1)
    leaf_samples: int = Field(20, ge=1)
    tree_share: float = Field(0.06, gt=0, le=1)
    """The share of the training pixels that each tree sees."""
    selector: Literal["none", "relieff", "genetic", "fixed"] = "none"
    fixed_features: dict[str, tuple[str, ...]] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Group label -> features, for the selector `fixed`."""

    # Voting
    norms: bool = False
    """A model of the reference group alone, which gives a centile and no label."""
    vote: Literal["evidence", "hits"] = "evidence"
    recentre: bool = True
    remove_lag: bool = True
    gate: Literal["enough_gaze", "tracked_80"] = "enough_gaze"
    target_sensitivity: float | None = Field(None, gt=0, le=1)
    target_specificity: float | None = Field(None, gt=0, le=1)
    folds: int = Field(5, ge=3, le=20)

    @property
    def mends_position(self) -> bool:
        """The published vote takes gaze as it is."""
        return self.recentre and self.vote == "evidence"

    @property
    def research_only(self) -> bool:
        """The published protocol, or any setting that lets lost gaze or a faulty recording read as autism."""
        is_protected = self.vote == "evidence" and self.gate == "enough_gaze" and self.recentre and self.remove_lag
        return self.protocol == "thesis" or not is_protected

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if self.target_sensitivity and self.target_specificity:
            raise ValueError("one cut-off meets one target: give a sensitivity or a specificity, not both")
        if self.norms and (self.target_sensitivity or self.target_specificity):
            raise ValueError("norms give a centile and have no cut-off: leave out the target")
        if self.norms and self.vote == "hits":
            raise ValueError("the published vote compares two groups' maps, so it cannot make norms")
        return self


# Franco 2024, and the authors' code for the threshold and the pixel sampling.
THESIS: dict[str, Any] = {
    "motion_threshold": 0.33,
    "reaction_ms": 0,
    "sampling": "most_fixated",
    "trees": 50,
    "features_per_split": 9,
    "leaf_samples": 1,
    "tree_share": 1.0,
    "vote": "hits",
    "recentre": False,
    "remove_lag": False,
    "gate": "tracked_80",
}


def make_settings(**choices: Any) -> Settings:
    """The protocol's values, overridden by the choices. None is no choice, except for the motion threshold."""
    chosen = {name: value for name, value in choices.items() if value is not None or name == "motion_threshold"}
    return as_record(Settings, (THESIS if chosen.get("protocol") == "thesis" else {}) | chosen, "Settings")
