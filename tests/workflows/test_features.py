import csv
import json

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from asd_vam.cli.media import app
from asd_vam.core.errors import InputError
from asd_vam.stimuli.media import probe
from asd_vam.workflows.features import export_features
from tests.stimuli.clips import panning, portrait, save_picture, save_video


def test_a_video_gives_faces_in_its_own_pixels_on_every_frame(tmp_path):
    barred = [np.pad(frame, ((0, 0), (100, 100), (0, 0))) for frame in panning(portrait(), 5)]
    video, out = save_video(tmp_path / "um vídeo.mp4", barred), tmp_path / "saída"
    result = CliRunner().invoke(app, ["features", str(video), "--out", str(out), "--features", "thesis34"])
    assert "Not applicable to this stimulus: scene_centre, biological_scene" in result.output
    summary = json.loads((out / "features.json").read_text(encoding="utf-8"))
    assert len(summary["features"]) == 34
    assert summary["means"]["screen_centre"] == pytest.approx(0.54, abs=0.01)
    assert summary["segments"] == [{"start_ms": 0, "end_ms": 250, "scene": 0}]
    assert list(summary["picture_area"].values()) == pytest.approx([100, 0, 256, 300], abs=1)
    with (out / "faces.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert [row["frame"] for row in rows] == list("01234")
    box = [float(rows[0][edge]) for edge in ("left", "top", "right", "bottom")]
    assert box == pytest.approx([188, 62, 278, 168], abs=12)
    assert probe(out / "overlay.mp4").duration_ms == 250
    with Image.open(out / "contact_sheet.png") as sheet:
        assert sheet.width > 1000


def test_a_picture_gets_a_still_overlay_and_is_never_written_over(tmp_path):
    export_features(save_picture(tmp_path / "photo.png", portrait()), tmp_path)
    red, green, blue = Image.open(tmp_path / "overlay.png").getpixel((420, 368))
    assert red > green + 50 > blue + 100, "the mouth is painted"
    with pytest.raises(InputError, match="written over"):
        export_features(tmp_path / "overlay.png", tmp_path)


def test_a_wrong_file_or_moment_is_refused_before_anything_is_written(tmp_path):
    photo = save_picture(tmp_path / "photo.png", portrait())
    for media, said in ((photo, "nothing at 2 s"), (tmp_path / "lost.mp4", "no such file")):
        with pytest.raises(InputError, match=said):
            export_features(media, tmp_path / "out", at_s=2)
    assert not (tmp_path / "out").exists()
