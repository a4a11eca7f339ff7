"""Held-out accuracy on the real recordings, and what a faulty recording does to it.

ASD_VAM_DATA=... python -m benchmarks.accuracy [default] [thesis] [faults] [frames]
"""

import os
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from asd_vam.screening.evidence import read_gaze
from asd_vam.screening.frames import check_frame

import asd_vam
from asd_vam.core.errors import CodedError
from asd_vam.study.cohort import enrol
from asd_vam.study.study import read_study
from asd_vam.training.choices import resolve
from asd_vam.training.crossval import cross_validate, judge, person_folds
from asd_vam.training.experiment import prepare
from asd_vam.training.people import gather_people

SEEDS = (0, 1, 2)
LEARNERS = {"sitcom-adults": "forest", "smi-children": "observed"}
DIRECTIONS = 8


def show(name: str, validation) -> None:
    low, high = validation.auc_ci
    baselines = {name: round(baseline.auc, 3) for name, baseline in validation.baselines.items() if baseline}
    scored = {group: len(scores) for group, scores in validation.scores.items()}
    rates = f"sensitivity {validation.sensitivity:.2f}, specificity {validation.specificity:.2f}"
    print(
        f"{name}: AUC {validation.auc:.3f} ({low:.2f} to {high:.2f}), {rates}, scored {scored}, {baselines}", flush=True
    )


def default(data: Path) -> None:
    for study, learner in LEARNERS.items():
        evaluation = asd_vam.evaluate(data / study, learner=learner, repeats=len(SEEDS))
        show(f"{study}, seeds {SEEDS}: {np.round(evaluation.round_aucs, 3)}", evaluation.validation)
        print(
            "  by site:",
            [(one.value, round(one.auc, 2)) for one in evaluation.validation.subgroups if one.by == "site"],
        )


def thesis(data: Path) -> None:
    for split in ("segments", "participants"):
        show(f"thesis, {split}", asd_vam.evaluate(data / "sitcom-adults", protocol="thesis", split=split).validation)


def held_out(study_folder: Path, **choices):
    study = read_study(study_folder)
    participants = enrol(study).checked()
    experiment = prepare(study, *resolve(**choices), jobs=-1, participants=participants)
    return experiment, participants, cross_validate(experiment, person_folds(experiment), jobs=-1)


def altered(recording, change):
    return replace(recording, showings=tuple(replace(one, **change(one)) for one in recording.showings))


def faults(data: Path) -> None:
    """The share of held-out reference viewers called cases, with the fault put into their recordings."""
    rates: dict[str, list] = {}
    for seed in SEEDS:
        experiment, participants, validation = held_out(data / "sitcom-adults", seed=seed)
        atlas, folds = experiment.atlas, {one.person.participant.id: one.fold for one in validation.verdicts}
        px_x, px_y = experiment.study.screen.px_per_degree
        changes = {"none": lambda one: {}}
        for angle in np.arange(DIRECTIONS) * 360 / DIRECTIONS:
            right_px, down_px = px_x * np.cos(np.radians(angle)), px_y * np.sin(np.radians(angle))
            changes[f"1° at {angle:.0f}°"] = lambda one, x=right_px, y=down_px: {
                "x_px": one.x_px + x,
                "y_px": one.y_px + y,
            }
        changes["7° down"] = lambda one, y=7 * px_y: {"y_px": one.y_px + y}
        for lag_ms in (100, -100, 300, -300, 1000, -1000, 3000):
            changes[f"onset {lag_ms:+} ms"] = lambda one, lag_ms=lag_ms: {"time_ms": one.time_ms + lag_ms}
        for name, change in changes.items():
            faulty = [
                replace(
                    participant,
                    recordings=tuple((altered(own, change), setup) for own, setup in participant.recordings),
                )
                for participant in participants
                if participant.group == "TD"
            ]
            persons = gather_people(experiment.study, faulty, atlas).persons
            row = []
            for settings in (
                experiment.settings,
                experiment.settings.model_copy(update={"recentre": False, "remove_lag": False}),
            ):
                fits = [validation.folds[folds[person.participant.id]] for person in persons]
                verdicts = [
                    judge(person, "", read_gaze(person.watch, fit.maps, settings), fit.rule, atlas, settings)
                    for person, fit in zip(persons, fits, strict=True)
                ]
                row += [
                    np.mean([one.called_case for one in verdicts]),
                    np.mean([bool(one.reasons) for one in verdicts]),
                ]
            rates.setdefault(name, []).append(row)
    for name, rows in rates.items():
        rises = (np.array(rows) - rates["none"])[:, 0] * 100
        called, inconclusive, uncorrected, _ = np.mean(rows, axis=0)
        print(
            f"{name}: false positives {called:.1%} (rise per seed {rises.round(1)}), "
            f"inconclusive {inconclusive:.1%}; uncorrected {uncorrected:.1%}"
        )


def frames(data: Path) -> None:
    """How many held-out recordings are refused as being in another frame: as they are, and when they are."""
    for study, learner in LEARNERS.items():
        experiment, participants, validation = held_out(data / study, learner=learner)
        height_px = experiment.study.screen.height_px
        verdicts = {one.person.participant.id: one for one in validation.verdicts}
        changes = {"as recorded": lambda one: {}, "upside down": lambda one, top=height_px: {"y_px": top - one.y_px}}
        for scale in (2 / 3, 0.8, 4 / 3):
            changes[f"scaled by {scale:.2f}"] = lambda one, by=scale: {"x_px": one.x_px * by, "y_px": one.y_px * by}
        for name, change in changes.items():
            outcomes = Counter()
            for participant in (participant for participant in participants if participant.id in verdicts):
                maps = validation.folds[verdicts[participant.id].fold].maps
                recording, setup = max(participant.recordings, key=lambda pair: len(pair[0].showings))
                try:
                    check_frame(altered(recording, change), setup, maps, experiment.settings)
                    outcomes["not refused"] += 1
                except CodedError as error:
                    outcomes[error.message.code] += 1
            print(f"{study}, {name}: {dict(outcomes)}", flush=True)


if __name__ == "__main__":
    parts = {"default": default, "thesis": thesis, "faults": faults, "frames": frames}
    for part in sys.argv[1:] or parts:
        parts[part](Path(os.environ["ASD_VAM_DATA"]))
