import csv
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from asd_vam.clinic.clinic_file import read_clinic
from asd_vam.clinic.results_folder import file_stem
from asd_vam.core.errors import InputError
from asd_vam.model.file import save_model
from asd_vam.workflows import screen as workflow
from tests.cohorts import clip_gaze
from tests.pdfs import page_texts
from tests.reports.records import export_text, make_model

MODEL = make_model(simulated=True)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "clínica nova"
    save_model(MODEL, folder / "model.vam")
    return folder


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def export(folder, name, people):
    return write(folder, name, export_text(MODEL, people))


def screen(folder, *exports, **options):
    return workflow.screen(folder / "model.vam", exports, folder / "out", **options)


def table(folder):
    with (folder / "out/results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_everyone_gets_a_report_and_a_row_in_order_of_score(folder):
    done = screen(folder, export(folder, "day.csv", {"low": (0.1,), "lost": (0.5, 0.1), "high": (0.9,)}))
    rows = table(folder)
    assert [(row["participant"], row["label"]) for row in rows] == [
        ("high", "ASD"),
        ("low", "TD"),
        ("lost", "inconclusive"),
    ]
    assert rows[2]["score"] == "" and "Too little gaze" in rows[2]["reason"] and not done.failures
    assert {row["marks"] for row in rows} == {"SIMULATED"}
    record = json.loads((folder / "out/high.json").read_text(encoding="utf-8"))
    assert (record["label"], record["score"], record["reason"]) == ("ASD", float(rows[0]["score"]), None)
    assert f"It is {record['score']:.2f}" in page_texts(folder / "out/high.pdf")[0]


def test_the_command_goes_on_past_bad_files_and_loads_nothing_heavy(folder):
    other = write(folder, "other.csv", export_text(MODEL, {"B": (0.1,)}).replace("clip 0", "another clip"))
    exports = [write(folder, "empty.csv", ""), folder / "missing.csv", other, export(folder, "good.csv", {"A": (0.1,)})]
    command = [sys.executable, "-X", "importtime", "-X", "utf8", "-m", "asd_vam", "screen", folder / "model.vam"]
    options = ["--out", folder / "out", "--language", "pt"]
    run = subprocess.run([*command, *exports, *options], capture_output=True, encoding="utf-8")
    assert run.returncode == 1 and "A.pdf: [SIMULATED] TD" in run.stdout
    assert run.stderr.count("Erro: ") == 3 and "another clip" in run.stderr and "Traceback" not in run.stderr
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "reportlab" in imported and not imported & {"matplotlib", "sklearn", "scipy.stats", "cv2", "flask"}


def test_an_earlier_report_is_replaced_only_when_asked(folder):
    screen(folder, export(folder, "first.csv", {"A": (0.1,)}))
    earlier = (folder / "out/A.pdf").read_bytes()
    again = export(folder, "again.csv", {"A": (0.9,), "B": (0.2,)})
    (failure,) = screen(folder, again).failures
    assert "--overwrite" in str(failure) and (folder / "out/A.pdf").read_bytes() == earlier
    assert [(row["participant"], row["label"]) for row in table(folder)] == [("B", "TD"), ("A", "TD")]
    assert not screen(folder, again, overwrite=True).failures
    assert [(row["participant"], row["label"]) for row in table(folder)] == [("A", "ASD"), ("B", "TD")]


def test_a_table_with_someones_own_column_is_kept(folder):
    (folder / "out").mkdir()
    write(folder, "out/results.csv", "participant;my notes\nZ;call back\n")
    (warning,) = screen(folder, export(folder, "a.csv", {"A": (0.1,)})).warnings
    assert "call back" in (folder / "out" / warning.values["file"]).read_text()
    assert len(table(folder)) == 1


def test_ctrl_c_leaves_a_table_of_the_reports_so_far(folder, monkeypatch):
    def interrupted(items, step):
        yield items[0]
        raise KeyboardInterrupt

    monkeypatch.setattr(workflow, "track", interrupted)
    with pytest.raises(KeyboardInterrupt):
        screen(folder, export(folder, "day.csv", {"A": (0.1,), "B": (0.9,)}))
    assert [row["report"] for row in table(folder)] == ["A.pdf"]


def test_two_recordings_under_one_name_are_never_pooled(folder):
    one = export(folder, "one.csv", {"p1": (0.1,)})
    done = screen(folder, one, one, export(folder, "two.csv", {"P1": (0.9,)}))
    assert [report.name for report in done.reports] == ["p1.pdf", "P1 (2).pdf"]
    assert [result.label for result in done.results] == ["TD", "ASD"]


def test_an_id_is_neither_a_path_nor_a_formula(folder):
    done = screen(folder, export(folder, "day.csv", {"../up": (0.9,), "=1+1": (0.1,)}))
    assert {path.parent for path in folder.parent.rglob("*.pdf")} == {folder / "out"} and len(done.reports) == 2
    assert [row["participant"] for row in table(folder)] == ["../up", "'=1+1"]


def test_file_names_are_plain_and_distinct():
    ids = ["a/b", "a\\b", "C:b", "..", "", "NUL", "con.1", ".hidden", "end.", "ж" * 300, "ж" * 301, "a\0b", "A (2)"]
    stems = [file_stem(one) for one in ids]
    assert len(set(stems)) == len(ids)
    assert all(stem.replace("_", "").replace(" ", "").isalnum() and "_" in stem and len(stem) < 63 for stem in stems)
    assert [file_stem(one) for one in ("P-01.a", "João 2")] == ["P-01.a", "João 2"]


def test_details_come_from_the_table_and_options_fill_its_gaps(folder):
    people = write(folder, "people.csv", "participant,age_years,sex,name\nA,3,female,Sample Name\nB,12,,\n")
    day = export(folder, "day.csv", {"A": (0.1,), "B": (0.1,), "C": (0.1,)})
    done = screen(folder, day, participants=people, age_years=5)
    assert [result.child.age_years for result in done.results] == [3, 12, 5]
    assert [result.label for result in done.results] == ["TD", "inconclusive", "TD"]
    assert "Sample Name A 3 years Female" in page_texts(done.reports[0])[0]
    assert [warning.text() for warning in done.warnings] == ["C is not in people.csv. Check the id."]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"age_years": 0}, "not possible"),
        ({"age_years": float("nan")}, "not possible"),
        ({"name": "Sample Name"}, "several people"),
        ({"language": "fr"}, "en, pt-BR"),
        ({"paper": "A5"}, "A4 or Letter"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(folder, options, cause):
    with pytest.raises(InputError, match=cause):
        screen(folder, export(folder, "day.csv", {"A": (0.1,), "B": (0.1,)}), **options)
    assert not (folder / "out").exists()


def test_the_clinic_file_shapes_the_report(folder):
    Image.new("CMYK", (900, 300)).save(folder / "logo.jpg")
    text = (
        "letterhead: |\n  Clínica Exemplo\n  Rua 1\nlogo: logo.jpg\nlanguage: Português\npaper: carta\n"
        "prevalence: 20%\nscreen: {width_px: 1920, height_px: 1080, width_cm: 34, height_cm: 19, distance_cm: 65}\n"
    )
    done = screen(folder, export(folder, "a.csv", {"A": (0.9,)}), clinic=write(folder, "clinic.yaml", text))
    first = page_texts(done.reports[0])[0]
    assert all(part in first for part in ("Clínica Exemplo Rua 1", "autismo em 20 de cada 100", "contra 45° na coorte"))
    assert read_clinic(folder / "clinic.yaml", language="EN").language == "en"


@pytest.mark.parametrize("typed", ["0.25", "0,25", ".25", "25%", "25,0 %", "1 in 4", "1 em cada 4", "1/4", "1:4"])
def test_a_prevalence_as_people_type_it(folder, typed):
    assert read_clinic(write(folder, "clinic.yaml", f"prevalence: {typed}")).prevalence == {"": 0.25}


@pytest.mark.parametrize("entry", ["prevalence: 25", "prevalence: 1", "prevalence: 0%", "logo: none.png", "papr: A4"])
def test_a_bad_clinic_file_is_named_with_its_fault(folder, entry):
    with pytest.raises(InputError, match=rf"(?s)clinic\.yaml.*{entry.split(':')[0]}"):
        read_clinic(write(folder, "clinic.yaml", entry))


def test_one_persons_wrong_coordinates_do_not_cost_the_others_in_the_file(clip_model_file, tmp_path):
    rng = np.random.default_rng(0)
    in_shares = clip_gaze("shares", 0, rng).eval("x_px = x_px / 1600\ny_px = y_px / 900")
    pd.concat([in_shares, clip_gaze("fine", 0, rng)]).to_csv(tmp_path / "day.csv", index=False)
    done = workflow.screen(clip_model_file, [tmp_path / "day.csv"], tmp_path / "out")
    assert [(result.participant, result.label) for result in done.results] == [("fine", "TD")]
    assert [failure.message.code for failure in done.failures] == ["gaze_unit_wrong"]
