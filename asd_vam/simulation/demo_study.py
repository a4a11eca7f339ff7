"""A simulated study on disk: the demo's, or a rehearsal on a team's own video."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from asd_vam.core.errors import InputError, listing
from asd_vam.core.files import write_csv, write_text
from asd_vam.core.geometry import Screen
from asd_vam.core.progress import track
from asd_vam.core.settings import Settings
from asd_vam.core.short_repr import short_repr
from asd_vam.features.extract import extract_features
from asd_vam.features.records import StimulusFeatures
from asd_vam.model.model import Model
from asd_vam.screening.result import Result
from asd_vam.simulation.viewers import Viewer, draw_viewer, simulate_gaze, write_prolab_export
from asd_vam.stimuli.compose.demo_video import write_demo_video
from asd_vam.study.study import Stimulus

CHILDREN_PER_GROUP = 30
SCREEN = Screen(width_px=1920, height_px=1080, width_cm=52.7, height_cm=29.6, distance_cm=65)
VIDEO = "stimuli/demo.mp4"
NEW_FOLDER, NORMS_FOLDER = "new-children", "norms"
# Not in the training: one clearly like each group, and one who hardly looks at the screen.
NEW_CHILDREN = {
    "SIM-101": Viewer(
        geometric_share=0.08,
        face_share=0.9,
        eyes_share=0.7,
        lost_share=0.08,
        offset_deg=(1.3, -0.9),
        gain=(0.05, -0.08),
    ),
    "SIM-102": Viewer(
        geometric_share=0.85,
        face_share=0.55,
        eyes_share=0.25,
        lost_share=0.15,
        offset_deg=(-0.8, 1.4),
        gain=(-0.04, 0.1),
    ),
    "SIM-103": Viewer(geometric_share=0.4, face_share=0.7, eyes_share=0.5, lost_share=0.8),
}
_HEADING = "# SIMULATED: made by `asd-vam demo`, which may replace it.\n"
_OWN_NAMES = (
    "study.yaml",
    "participants.csv",
    "recordings",
    "stimuli",
    NEW_FOLDER,
    NORMS_FOLDER,
    "reports",
    "model.vam",
    "model.pdf",
)


@dataclass(frozen=True, eq=False)
class Script:
    """What is shown, and to whom."""

    stimulus: Stimulus
    video: StimulusFeatures
    children: tuple[str, ...]
    """Ids, of a TD and an ASD child in turn."""
    draw_viewer: Callable[[bool, np.random.Generator], Viewer]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Demo:
    folder: Path
    model: Model
    results: tuple[Result, ...]
    notes: tuple[str, ...]
    """Of a rehearsal: what was found in the video, and what it can and cannot tell."""
    norms: Model | None = None
    """Of the typical children alone. None where too few of them had a sound recording."""
    norms_results: tuple[Result, ...] = ()

    __repr__ = short_repr


def stage_demo(folder: Path, jobs: int) -> Script:
    stimulus = Stimulus(name=Path(VIDEO).stem, file=VIDEO)
    describe_study(folder, "demo", stimulus)
    stimulus = stimulus.model_copy(update={"targets": write_demo_video(folder / VIDEO).targets})
    describe_study(folder, "demo", stimulus)
    children = tuple(f"SIM-{number + 1:03}" for number in range(2 * CHILDREN_PER_GROUP))
    return Script(stimulus, extract_features(folder / VIDEO, Settings(), jobs=jobs), children, draw_viewer)


def require_own_folder(folder: Path) -> None:
    path = folder / "study.yaml"
    is_earlier_demo = path.is_file() and path.read_bytes().startswith(_HEADING.encode())
    if not is_earlier_demo and (taken := [name for name in _OWN_NAMES if (folder / name).exists()]):
        raise InputError(f"{folder} already holds {listing(taken)}, which the demo would replace. Name a new folder.")


def describe_study(folder: Path, name: str, stimulus: Stimulus, notes: tuple[str, ...] = ()) -> None:
    """The first thing written, so that a folder left by a stopped run is known for the demo's own."""
    require_own_folder(folder)
    study = {
        "name": name,
        "simulated": True,
        "participants": "participants.csv",
        "recordings": "recordings/*.tsv",
        "screen": SCREEN.model_dump(),
        "stimuli": [stimulus.model_dump(mode="json", exclude_defaults=True)],
    }
    comments = "".join(f"# {note}\n" for note in notes)
    write_text(folder / "study.yaml", _HEADING + comments + yaml.safe_dump(study, sort_keys=False, allow_unicode=True))


def record_cohort(folder: Path, script: Script, rng: np.random.Generator) -> None:
    groups = {child: ("TD", "ASD")[number % 2] for number, child in enumerate(script.children)}
    cohort = {child: script.draw_viewer(group == "ASD", rng) for child, group in groups.items()}
    recorded = _record(folder / "recordings", cohort, script, rng)
    # An earlier simulation's other children would be taken for part of this study.
    for path in set((folder / "recordings").glob("SIM-*.tsv")) - set(recorded):
        path.unlink()
    rows = [(child, group, round(rng.uniform(2, 6), 1), rng.choice(list("MMF"))) for child, group in groups.items()]
    write_csv(folder / "participants.csv", ["participant", "group", "age_years", "sex"], rows)


def record_new_children(folder: Path, script: Script, rng: np.random.Generator) -> tuple[list[Path], Path]:
    """Their exports, and the table of their details."""
    table = folder / NEW_FOLDER / "participants.csv"
    exports = _record(table.parent, NEW_CHILDREN, script, rng)
    details = [(child, round(rng.uniform(3, 5), 1), rng.choice(list("MF"))) for child in NEW_CHILDREN]
    write_csv(table, ["participant", "age_years", "sex"], details)
    return exports, table


def _record(folder: Path, viewers: dict[str, Viewer], script: Script, rng: np.random.Generator) -> list[Path]:
    paths = [folder / f"{child}.tsv" for child in viewers]
    for path in track(paths, f"Simulating {len(paths)} children", len(paths)):
        gaze = simulate_gaze(viewers[path.stem], script.video, script.stimulus.targets, SCREEN, rng)
        write_prolab_export(path, path.stem, gaze, script.video, SCREEN)
    return paths
