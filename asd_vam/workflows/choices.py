"""What every workflow that fits takes: a study, and choices that become settings and a learner."""

from pathlib import Path
from typing import Any

from asd_vam.attention.learners import Learner, named_learner, own_learner
from asd_vam.core.settings import Settings, make_settings
from asd_vam.features.feature_sets import read_feature_set


def resolve(features: Any = None, learner: Any = None, **choices: Any) -> tuple[Settings, Learner]:
    """`features` is a feature set's file or name, or a list of features; `learner` a name or a scikit-learn classifier.

    Every other choice is a field of `Settings`.
    """
    if features is None and choices.get("protocol") == "thesis":
        features = "thesis34"
    if isinstance(features, str | Path):
        if features != "default":
            chosen = read_feature_set(features)
            choices = {"feature_set": chosen.name, "min_max_scaling": chosen.min_max_scaling} | choices
            choices["features"] = chosen.features
    elif features is not None:
        choices = {"feature_set": "custom", **choices, "features": features}
    if learner is None or isinstance(learner, str):
        settings = make_settings(learner=learner, **choices)
        return settings, named_learner(settings.learner)
    return make_settings(learner=type(learner).__name__, **choices), own_learner(learner)
