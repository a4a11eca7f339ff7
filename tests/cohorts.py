"""Tiny made-up studies, written as plain gaze tables."""

import numpy as np
import pandas as pd
import yaml
from PIL import Image, ImageDraw

from asd_vam.recordings.export import read_export
from asd_vam.screening.screen import choose_setup, screen_person
from asd_vam.study.study import read_study
from asd_vam.training.choices import resolve
from asd_vam.training.experiment import prepare

SCREEN = {"width_px": 1600, "height_px": 900, "width_cm": 48.0, "height_cm": 27.0, "distance_cm": 60}
PX_PER_DEGREE = 34.91
CLIP_MS, LONG_MS = 12_000, 24_000
STEP_MS = 40
PICTURES = 10
PICTURE_MS = 2000
# Enough for the tiny pictures, and quick.
QUICK_FOREST = {"features": ["red", "green", "blue", "screen_centre"], "trees": 6}

# In the clip each half has a target that jumps every 750 ms.
_JUMPS = np.random.default_rng(0).uniform(
    [[(200, 200)], [(1000, 200)]], [[(600, 700)], [(1400, 700)]], (2, CLIP_MS // 750, 2)
)
# For a clip of twice the length.
_JUMPS = np.hstack([_JUMPS, np.random.default_rng(1).permuted(_JUMPS, axis=1)])


def clip_gaze(participant, right_share, rng, scatter_px=25, length_ms=CLIP_MS):
    time_ms = np.arange(0, length_ms, STEP_MS)
    side = (rng.random(length_ms // 500) < right_share).astype(int)[time_ms // 500]
    scatter = rng.normal(0, scatter_px, (length_ms // 200, 2))[time_ms // 200]
    x_px, y_px = (_JUMPS[side, time_ms // 750] + scatter).T.round(1)
    return pd.DataFrame(
        {"participant": participant, "stimulus": "clip", "time_ms": time_ms, "x_px": x_px, "y_px": y_px}
    )


def write_study(folder, people, gaze, stimuli, **entries):
    (folder / "recordings").mkdir(parents=True, exist_ok=True)
    people.to_csv(folder / "participants.csv", index=False)
    gaze.to_csv(folder / "recordings" / "gaze.csv", index=False)
    study = {"name": "tiny", "recordings": "recordings/*.csv", "screen": SCREEN, "stimuli": stimuli} | entries
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return folder


def people_table(per_group, rng, labels=("TD", "ASD")):
    count = per_group * len(labels)
    table = pd.DataFrame(
        {
            "participant": [f"child-{number:03}" for number in range(count)],
            "group": list(labels) * per_group,
            "age_years": rng.uniform(3, 6, count).round(1),
            "sex": rng.choice(["F", "M"], count),
            "site": ["north" if number // len(labels) % 2 else "south" for number in range(count)],
        }
    )
    return table.assign(cars=np.where(table["group"] == "ASD", rng.integers(30, 45, count), np.nan))


def clip_cohort(per_group=20, seed=0, right_shares=(0.12, 0.6), labels=("TD", "ASD"), length_ms=CLIP_MS):
    rng = np.random.default_rng(seed)
    people = people_table(per_group, rng, labels)
    shares = dict(zip(labels, right_shares, strict=True))
    return people, pd.concat(
        clip_gaze(row.participant, shares[row.group], rng, length_ms=length_ms) for row in people.itertuples()
    )


def write_clip_study(folder, people=None, gaze=None, length_ms=CLIP_MS, **entries):
    """A clip without its file, for the learner `observed`. The case group looks more to the right."""
    if people is None:
        people, gaze = clip_cohort()
    return write_study(folder, people, gaze, [{"name": "clip", "duration_ms": length_ms, "segment_ms": 250}], **entries)


def write_picture_study(
    folder, per_group=12, seed=0, blue_shares=(0.05, 0.5), layout_seed=0, red_share=None, **entries
):
    """Pictures of a red, a green and a blue disc. All look at the red one, the case group at the blue too.

    With `red_share`, both groups give the red one that share, and what is left goes anywhere: only blue then differs.
    """
    rng, layout = np.random.default_rng(seed), np.random.default_rng(layout_seed)
    people = people_table(per_group, rng)
    folder.mkdir(parents=True, exist_ok=True)
    places = [(x, y) for x in (250, 800, 1350) for y in (220, 680)]
    stimuli, rows = [], []
    for number in range(PICTURES):
        discs = layout.permutation(places)[:3] + layout.uniform(-80, 80, (3, 2))
        picture = Image.new("RGB", (320, 180), (90, 90, 90))
        for centre, colour in zip(discs, [(230, 90, 90), (90, 90, 230), (90, 230, 90)], strict=True):
            ImageDraw.Draw(picture).circle(tuple(centre / 5), 18, colour)
        picture.save(folder / f"{number}.png")
        stimuli.append({"name": f"picture {number}", "file": f"{number}.png", "duration_ms": PICTURE_MS})
        for person in people.itertuples():
            draws = rng.random(8)
            on_blue = draws < blue_shares[person.group == "ASD"]
            points = (discs[on_blue.astype(int)] + rng.normal(0, 30, (8, 2))).round(1)
            if red_share:
                anywhere = ~on_blue & (draws < 1 - red_share)
                points[anywhere] = rng.uniform(0, (1600, 900), (anywhere.sum(), 2)).round(1)
            rows += [(person.participant, f"picture {number}", 250 * at, *points[at], 240) for at in range(8)]
    gaze = pd.DataFrame(rows, columns=["participant", "stimulus", "time_ms", "x_px", "y_px", "duration_ms"])
    return write_study(folder, people, gaze.sort_values("participant", kind="stable"), stimuli, **entries)


def experiment_of(folder, where=None, **choices):
    choices = choices or {"learner": "observed"}
    return prepare(read_study(folder), *resolve(**choices), where=where, jobs=1)


def screened(model, gaze, folder, **options):
    """The result for one person's plain gaze table."""
    gaze.to_csv(folder / "new.csv", index=False)
    (recording,) = read_export(folder / "new.csv", choose_setup(model).read_options)
    return screen_person(model, [recording], **options)
