"""Simulated cohorts on a study's video, whose groups differ in one thing alone. Nothing is written to disk."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from asd_vam.recordings.recording import Recording, Showing
from asd_vam.simulation.viewers import SAMPLING_HZ, draw_viewer, simulate_gaze
from asd_vam.study.participant import Participant
from asd_vam.study.placement import media_on_screen
from asd_vam.study.study import Study
from asd_vam.training.choices import resolve
from asd_vam.training.experiment import Experiment, prepare
from asd_vam.training.timelines import study_features

PER_GROUP = 30
# Each group's mean log odds. Children spread around it by 0.6, as in the demo.
PLANTS = {
    "faces": ("face_share", 1.4, 0.0),  # 80% against 50% of the looks at the social scene
    "faces-weakly": ("face_share", 1.4, 0.7),  # 80% against 67%
    "side": ("geometric_share", -1.7, -0.1),  # 15% against 48%
    "colour": ("blue_share", -3.0, -1.0),  # 5% against 27% of all looks go to the bluest twentieth of the picture
}


def planted_cohort(study: Study, plant: str, seed: int) -> Experiment:
    """In all else, both groups are drawn like the demo's typical children, tracker errors included."""
    stimulus = study.stimuli[0].model_copy(update={"placement": "fit"})
    study = study.model_copy(update={"stimuli": (stimulus,), "simulated": True})
    settings, learner = resolve(seed=seed)
    (video,), rng = study_features(study, settings, 1), np.random.default_rng(seed)
    trait, *means = PLANTS[plant]
    participants = []
    for number in range(2 * PER_GROUP):
        viewer, share = draw_viewer(False, rng), expit(rng.normal(means[number % 2], 0.6))
        viewer = viewer if trait == "blue_share" else replace(viewer, **{trait: share})
        gaze = simulate_gaze(viewer, video, stimulus.targets, study.screen, rng)
        if trait == "blue_share":
            gaze = _drawn_to_blue(gaze, share, video, study.screen, rng)
        recording = _recording(str(number), stimulus.name, video.media.duration_ms, gaze)
        group = study.groups.trained[number % 2]
        participants.append(Participant(str(number), group, recordings=((recording, study.setup(None)),)))
    return prepare(study, settings, learner, jobs=1, participants=participants)


def _drawn_to_blue(gaze, share, video, screen, rng):
    """Moves fixations from wherever they were, with their errors."""
    media, area, (rows, columns) = video.media, video.picture_area, video.maps.shape[1:3]
    shown = media_on_screen("fit", screen, media.width_px, media.height_px)
    red, green, blue = (video.names.index(name) for name in ("red", "green", "blue"))
    moved_px = np.zeros((len(gaze), 2))
    for _, look in gaze[gaze["kind"] == "Fixation"].groupby("index"):
        start_ms = look["time_ms"].iloc[0] - 250
        during = [number for number, one in enumerate(video.segments) if one.start_ms <= start_ms < one.end_ms]
        if during and rng.random() < share:
            cells = video.maps[during[0]].reshape(rows * columns, -1)[:, [red, green, blue]].astype(float)
            row, column = divmod(rng.choice(np.argsort(cells @ (-1, -1, 2))[-len(cells) // 20 :]), columns)
            media_px = np.array([(column + 0.5) / columns, (row + 0.5) / rows]) * area[2:] + area[:2]
            place_px = media_px / (media.width_px, media.height_px) * shown[2:] + shown[:2]
            moved_px[look.index] = place_px - look[["true_x_px", "true_y_px"]].to_numpy()
    return gaze.assign(x_px=gaze["x_px"] + moved_px[:, 0], y_px=gaze["y_px"] + moved_px[:, 1])


def _recording(child, stimulus, duration_ms, gaze) -> Recording:
    time_ms, x_px, y_px = gaze[["time_ms", "x_px", "y_px"]].to_numpy().T
    weight_ms, is_fixation = np.full(len(gaze), 1000 / SAMPLING_HZ), (gaze["kind"] == "Fixation").to_numpy()
    showing = Showing(stimulus, duration_ms, time_ms, weight_ms, x_px, y_px, is_fixation)
    return Recording(
        child, "", child, child, "simulated", None, (showing,), SAMPLING_HZ, np.isfinite(x_px).mean(), None
    )
