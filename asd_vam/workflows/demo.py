"""`demo`: a simulated study from stimulus to reports, with no download."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from asd_vam.core.earlier import keeping_earlier
from asd_vam.core.errors import InputError, listing
from asd_vam.core.files import write_csv, write_text
from asd_vam.core.geometry import Screen
from asd_vam.core.parallel import ALL_CORES
from asd_vam.core.progress import track
from asd_vam.core.settings import Settings
from asd_vam.features.extract import extract_features
from asd_vam.features.records import StimulusFeatures
from asd_vam.model.model import Model
from asd_vam.screening.result import Result
from asd_vam.simulation.viewers import Viewer, draw_viewer, simulate_gaze, write_prolab_export
from asd_vam.stimuli.demo_video import write_demo_video
from asd_vam.stimuli.records import Target
from asd_vam.workflows.screen import screen
from asd_vam.workflows.train import train

CHILDREN_PER_GROUP = 30
SCREEN = Screen(width_px=1920, height_px=1080, width_cm=52.7, height_cm=29.6, distance_cm=65)
VIDEO = "stimuli/demo.mp4"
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
    "new-children",
    "reports",
    "model.vam",
    "model.pdf",
)


@dataclass(frozen=True)
class Demo:
    folder: Path
    model: Model
    results: tuple[Result, ...]


@keeping_earlier()
def demo(folder: Path | str = "demo", *, seed: int = 0, jobs: int = ALL_CORES) -> Demo:
    """Simulate a study, train on it and screen new children. Returns the model and their results.

    Args:
        folder: For the study, `model.vam` with its card, `new-children/` and their `reports/`.
        seed: Fixes the simulated children and the folds.
        jobs: Cores to use; -1 for all. It never changes a result.

    Example:
        >>> print([result.label for result in asd_vam.demo("demo").results])
    """
    folder = Path(folder)
    _write_study(folder, ())
    targets = write_demo_video(folder / VIDEO).targets
    _write_study(folder, targets)
    video = extract_features(folder / VIDEO, Settings(), jobs=jobs)
    rng = np.random.default_rng(seed)
    groups = {f"SIM-{number + 1:03}": ("TD", "ASD")[number % 2] for number in range(2 * CHILDREN_PER_GROUP)}
    cohort = {child: draw_viewer(group == "ASD", rng) for child, group in groups.items()}
    _record(folder / "recordings", cohort, video, targets, rng)
    rows = [(child, group, round(rng.uniform(2, 6), 1), rng.choice(list("MMF"))) for child, group in groups.items()]
    write_csv(folder / "participants.csv", ["participant", "group", "age_years", "sex"], rows)
    model = train(folder, folder / "model.vam", seed=seed, jobs=jobs)

    table = folder / "new-children" / "participants.csv"
    exports = _record(table.parent, NEW_CHILDREN, video, targets, rng)
    details = [(child, round(rng.uniform(3, 5), 1), rng.choice(list("MF"))) for child in NEW_CHILDREN]
    write_csv(table, ["participant", "age_years", "sex"], details)
    screened = screen(folder / "model.vam", exports, folder / "reports", participants=table, overwrite=True)
    return Demo(folder, model, tuple(screened.results))


def _write_study(folder: Path, targets: tuple[Target, ...]) -> None:
    path = folder / "study.yaml"
    is_earlier_demo = path.is_file() and path.read_bytes().startswith(_HEADING.encode())
    if not is_earlier_demo and (taken := [name for name in _OWN_NAMES if (folder / name).exists()]):
        raise InputError(f"{folder} already holds {listing(taken)}, which the demo would replace. Name a new folder.")
    study = {
        "name": "demo",
        "simulated": True,
        "participants": "participants.csv",
        "recordings": "recordings/*.tsv",
        "screen": SCREEN.model_dump(),
        "stimuli": [{"name": Path(VIDEO).stem, "file": VIDEO, "targets": [t.model_dump() for t in targets]}],
    }
    write_text(path, _HEADING + yaml.safe_dump(study, sort_keys=False))


def _record(
    folder: Path,
    viewers: dict[str, Viewer],
    video: StimulusFeatures,
    targets: tuple[Target, ...],
    rng: np.random.Generator,
) -> list[Path]:
    paths = [folder / f"{child}.tsv" for child in viewers]
    for path in track(paths, f"Simulating {len(paths)} children", len(paths)):
        write_prolab_export(
            path, path.stem, simulate_gaze(viewers[path.stem], video, targets, SCREEN, rng), video, SCREEN
        )
    return paths
