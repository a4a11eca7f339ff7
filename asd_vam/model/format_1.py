"""A model in format 1, given the rule that version 0.1.0 kept in its code. It is then a model like any other."""

from dataclasses import replace
from typing import Any

import numpy as np

from asd_vam.core.records import Floats
from asd_vam.core.settings import Settings
from asd_vam.gaze.fixations import FixationFilter
from asd_vam.model.model import Model, ModelInfo, ModelStimulus
from asd_vam.scoring.alignment import AlignmentSearch
from asd_vam.scoring.defaults import imagined_limits
from asd_vam.scoring.evidence import VOTES, Vote
from asd_vam.scoring.limits import Limits
from asd_vam.scoring.playback import PlaybackSearch
from asd_vam.scoring.records import Repair
from asd_vam.scoring.rule import Part, Rule, Scale
from asd_vam.scoring.strength import fit_strength
from asd_vam.study.setup import Groups

# Spelt out, so that no later default can move these models' scores.
_FIXATIONS = FixationFilter(kind="velocity", step_ms=20, longest_point_ms=50, overrun_ms=1500, overrun_share=0)
_ALIGNMENT = AlignmentSearch(
    search_deg=4,
    step_deg=0.5,
    search_ms=1500,
    step_ms=50,
    points=400,
    offset_cost=0.5,
    ordinary_offset_deg=0.7,
    lag_cost_per_s=0.5,
    ordinary_lag_s=0.25,
    excess_cost_per_s_and_gaze_s=0.2,
    far_deg=12,
    far_ms=10_000,
    far_points=100,
    far_gain=0.7,
)
_CASE_WEIGHT, _MOST_OFFSET_DEG = 0.25, 3.0
_STALL_COST, _SPEED_COST, _LITTLE_TIMING_Z = 0.8, 0.45, 1.8


def migrated(content: dict[str, Any], stimuli: tuple[ModelStimulus, ...], usual: Floats) -> Model:
    """From its `model.json`, its stimuli, and every segment's reference value."""
    settings, groups = Settings.model_validate(content["settings"]), Groups.model_validate(content["groups"])
    references, cases = (content["validation"]["scores"][group] for group in groups.trained)
    is_case = np.repeat([False, True], [len(references), len(cases)])
    aligns = settings.vote == "evidence"
    rule = Rule(
        repair=Repair(
            fixations=_FIXATIONS,
            examines=aligns,
            mends_offset=aligns and settings.recentre,
            mends_lag=aligns and settings.remove_lag,
            mends_distortion=False,
            mends_playback=False,
            mends_lapses=False,
            noise_pull=0,
            alignment=_ALIGNMENT,
        ),
        limits=Limits(),
        vote=Vote(kind=settings.vote, case_weight=_CASE_WEIGHT, softness=0, full_ms=None),
        scale=Scale(
            parts=(Part(name=VOTES, usual=usual.tolist(), centre=0, weight=1),),
            link="none",
            cutoff=content["cutoff"],
            strength=fit_strength(np.array([*references, *cases]), is_case) if references and cases else None,
        ),
    )
    widths_deg = content["stimulus_width_deg"]
    size_deg = {
        one["name"]: (widths_deg[one["name"]], widths_deg[one["name"]] * one["grid"][0] / one["grid"][1])
        for one in content["timelines"]
    }
    kept = {key: value for key, value in content.items() if key not in ("cutoff", "stimulus_width_deg")}
    model = Model(ModelInfo(**kept, rule=rule, moments=None, stimulus_size_deg=size_deg), stimuli)
    limits = imagined_limits(settings, model.maps.crowd, model.info.cohort.age_range_years)
    # What cannot be mended costs the label, so it must be clearer. Without targets, two scenes show little timing.
    factor = 2 if limits.needed_z < _LITTLE_TIMING_Z else 1
    playback = PlaybackSearch(stall_cost=_STALL_COST * factor, speed_cost=_SPEED_COST * factor)
    changes = {
        "limits": limits.model_copy(update={"offset_deg": _MOST_OFFSET_DEG, "or_voting_ms": None}),
        "repair": rule.repair.model_copy(update={"playback": playback}),
    }
    rule = rule.model_copy(update=changes)
    return replace(model, info=model.info.model_copy(update={"rule": rule}))
