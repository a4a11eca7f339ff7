"""What every workflow that fits takes: a study, and choices that become settings and a learner."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, TypedDict

from asd_vam.attention.learners import Learner, named_learner, own_learner
from asd_vam.core.errors import InputError, listing
from asd_vam.core.settings import Settings, make_settings
from asd_vam.features.catalogue import LEARNED
from asd_vam.features.feature_sets import read_feature_set

# Ours. The learned feature says more than any other, so about every second split should be offered it.
FEATURES_PER_SPLIT_WITH_LEARNED = 20


class Estimator(Protocol):
    def fit(self, *args: Any, **kwargs: Any) -> Any: ...


class Choices(TypedDict, total=False):
    """Every field of `Settings`, as a keyword. docs/method.md explains each."""

    protocol: Literal["default", "thesis"]
    seed: int
    feature_set: str
    features: str | Path | Sequence[str]
    """A feature set's name or file, or a list of features."""
    backbone: str | Path
    min_max_scaling: bool
    motion_threshold: float | None
    segment_ms: float
    reaction_ms: float
    learner: str | Estimator
    """A learner's name, or any scikit-learn classifier."""
    sampling: Literal["gaze_time", "most_fixated"]
    trees: int
    features_per_split: int
    leaf_samples: int
    tree_share: float
    selector: Literal["none", "relieff", "genetic", "fixed"]
    fixed_features: Mapping[str, Sequence[str]]
    norms: bool
    vote: Literal["evidence", "hits"]
    recentre: bool
    remove_lag: bool
    gate: Literal["enough_gaze", "tracked_80"]
    target_sensitivity: float | None
    target_specificity: float | None
    folds: int


def resolve(features: Any = None, learner: Any = None, **choices: Any) -> tuple[Settings, Learner]:
    """From `Choices`. They are checked here, since they also come from a command line or a grid."""
    if features is None and choices.get("protocol") == "thesis":
        features = "thesis34"
    if isinstance(features, str | Path):
        if features != "default":
            chosen = read_feature_set(features)
            choices = {"feature_set": chosen.name, "min_max_scaling": chosen.min_max_scaling} | choices
            choices["features"] = chosen.features
    elif features is not None:
        choices = {"feature_set": "custom", **choices, "features": features}
    if isinstance(choices.get("backbone"), Path):
        choices["backbone"] = str(choices["backbone"])
    if choices.get("backbone") is not None and LEARNED not in (choices.get("features") or ()):
        raise InputError("`backbone` has no effect without the learned features. Add --features learned.")
    if LEARNED in (choices.get("features") or ()) and choices.get("protocol") != "thesis":
        choices = {"features_per_split": FEATURES_PER_SPLIT_WITH_LEARNED} | choices
    if learner == "observed" and LEARNED in (choices.get("features") or ()):
        raise InputError("The learner 'observed' uses no features. Leave out --features learned, or --learner.")
    if learner is None or isinstance(learner, str):
        settings = make_settings(learner=learner, **choices)
        return settings, named_learner(settings.learner)
    return make_settings(learner=type(learner).__name__, **choices), own_learner(learner)


def refuse_with(option: str, others: dict[str, Any]) -> None:
    if given := [name for name, value in others.items() if value]:
        raise InputError(f"With {option}, {listing(given)} would have no effect. Leave out one or the other.")
