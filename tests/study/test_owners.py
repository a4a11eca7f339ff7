"""Equal ids at two sites, and several visits of one child."""

import numpy as np
import pytest
import yaml

import asd_vam
from asd_vam.core.errors import InputError
from asd_vam.core.geometry import Screen
from asd_vam.study.cohort import enrol
from asd_vam.study.conditions import select
from asd_vam.study.setup import Groups
from asd_vam.study.study import read_study
from asd_vam.training.folds import families as in_families
from tests.cohorts import SCREEN, clip_gaze
from tests.recordings.formats import pro_lab_table, simulate, text

SITES = {"sites": {name: {"recordings": f"{name[0]}/*.csv"} for name in ("north", "south")}}
TWO_CHILDREN = "participant,group,site\nP01,TD,north\nP01,ASD,south\nP02,TD,south\n"


def write_recordings(folder, files, stimulus="clip"):
    for seed, file in enumerate(files):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        gaze = clip_gaze("P02" if "P02" in file else "P01", 0.5, np.random.default_rng(seed))
        gaze.assign(stimulus=stimulus).to_csv(folder / file, index=False)


@pytest.fixture
def enrolled(tmp_path):
    def enrolled(table, *files, **entries):
        write_recordings(tmp_path, files)
        (tmp_path / "participants.csv").write_text(table)
        study = {"recordings": "**/*.csv", "screen": SCREEN, "stimuli": [{"name": "clip"}, {"name": "other"}]}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(study | entries))
        return enrol(read_study(tmp_path)).checked()

    return enrolled


def files_of(people):
    return [[recording.file_name for recording, _ in person.recordings] for person in people]


@pytest.mark.parametrize(
    ("files", "entries"),
    [(("n/a.csv", "s/b.csv"), SITES), (("North/a.csv", "South/b.csv"), {}), (("north_a.csv", "b south.csv"), {})],
)
def test_equal_ids_at_two_sites_are_two_children(enrolled, files, entries):
    north, other, south = enrolled(TWO_CHILDREN, *files, **entries)
    assert [(one.id, one.group) for one in (north, other, south)] == [
        ("north-P01", "TD"),
        ("P02", "TD"),
        ("south-P01", "ASD"),
    ]
    assert files_of([north, south]) == [[file.rpartition("/")[2]] for file in files]


def test_two_sites_stacked_in_one_table(enrolled, tmp_path):
    gaze = [clip_gaze("P01", 0.5, np.random.default_rng(n)).assign(site=site) for n, site in enumerate(SITES["sites"])]
    (tmp_path / "all.csv").write_text("".join(text(own, ",") for own in gaze))
    assert [[own.name for own, _ in one.recordings] for one in enrolled(TWO_CHILDREN)] == [["north"], [], ["south"]]


@pytest.mark.parametrize(
    ("table", "files", "entries", "words"),
    [
        ("participant,group\nP01,TD\n", ("n/a.csv", "s/b.csv"), SITES, "n/a.csv and s/b.csv.*`site` column"),
        ("participant,group\nP01,TD\n", ("n/a.csv", "s/b.csv"), {}, "n/a.csv and s/b.csv.*`visit` column"),
        ("participant,group,site\nP01,TD,north\nP02,TD,north\n", ("n/P02.csv", "s/b.csv"), SITES, "only at north"),
        (TWO_CHILDREN, ("a.csv", "b.csv"), {}, "nothing says whose"),
        ("participant,group\nP01,TD\nP01,ASD\n", ("a.csv",), {}, "rows 2, 3.*`site` column"),
        ("participant,group,visit\nP01,TD,1\nP01,TD,2\n", ("a.csv",), {}, r"visits of P01 \(1, 2\).*`recording`"),
        ("participant,group,visit\nP01,TD,pre\nP02,TD,post\n", ("post.csv",), {}, "needs a row"),
        ("participant,group,visit\nP01,TD,1\nP01,ASD,2\n", ("v1.csv",), {}, "differ in `group`"),
        ("participant,group,visit\nP01,TD,1\nP01,TD,\n", ("v1.csv",), {}, "has no visit"),
        ("participant,group,visit\nP01,TD,1\nP01,TD,1\n", ("v1.csv",), {}, "more than once"),
    ],
)
def test_what_could_mix_two_up_says_what_to_add(enrolled, table, files, entries, words):
    with pytest.raises(InputError, match=words):
        enrolled(table, *files, **entries)


def test_one_child_s_files_are_still_joined(enrolled, tmp_path):
    write_recordings(tmp_path, ["task2/c.csv"], "other")
    assert files_of(enrolled("participant,group\nP01,TD\n", "a.csv", "b.csv")) == [["a.csv", "b.csv", "c.csv"]]
    listed = "participant,group,file\nP01,TD,?.csv; again/*\n"
    assert len(enrolled(listed, "x.csv", "y.csv", "again/z.csv")[0].recordings) == 6


@pytest.mark.parametrize(
    ("labels", "files"),
    [
        (("1", "2"), ("P01_1.csv", "P01_2.csv")),
        (("1", "12"), ("ses-01/a.csv", "ses-12/b.csv")),
        (("T1", "T10"), ("P01-t1.csv", "P01-t10.csv")),
        (("pre", "follow-up"), ("Pre/a.csv", "P01 Followup.csv")),
    ],
)
def test_visits_are_found_by_their_names_and_ordered_by_age(enrolled, labels, files):
    people = enrolled(f"participant,group,age,visit\nP01,,4,{labels[1]}\np01,asd,3,{labels[0]}\n", *files)
    assert [(one.id, one.visit, one.group, one.age_years, one.family) for one in people] == [
        ("P01", label, "ASD", age, "P01") for label, age in zip(labels, (3, 4), strict=True)
    ]
    assert files_of(people) == [[file.rpartition("/")[2]] for file in files]
    assert select(people, "age_years > 3", Groups()) == [False, True]


def test_visits_by_a_recording_column_or_by_date(enrolled, tmp_path):
    for name, day, x in (("c", "2025-05-06", 400), ("d", "2026-05-06", 900)):
        table = pro_lab_table(simulate([(x, 300), (x + 200, 500)])).assign(**{"Recording date": day})
        (tmp_path / f"{name}.csv").write_text(text(table))
    rows = "P01,TD,a,B.csv,\nP01,TD,b,a,\nP01,TD,x,,26.05.2020\nP01,TD,y,,06.05.2026\nP01,TD,z,,2025-05-06\n"
    people = enrolled("participant,group,visit,recording,date\n" + rows, "a.csv", "b.csv")
    assert files_of(people) == [["b.csv"], ["a.csv"], [], ["d.csv"], ["c.csv"]]


@pytest.mark.parametrize("typed", ["06/05/2025", "6 May 25", "45783"])
def test_a_visit_s_date_that_cannot_be_read_is_named(enrolled, tmp_path, typed):
    (tmp_path / "c.csv").write_text(text(pro_lab_table(simulate()).assign(**{"Recording date": "2025-05-06"})))
    with pytest.raises(InputError, match=f"row 2: '{typed}'.*year first"):
        enrolled(f"participant,group,visit,date\nP01,TD,x,{typed}\nP01,TD,y,2026-05-06\n")


def test_redcap_s_enrolment_form_serves_every_visit(enrolled):
    table = "record_id,redcap_event_name,group,visit,age,iq\nP01,intake,TD,,,99\nP01,a,,1,3,\nP01,b,,2,4,\n"
    assert [(one.visit, one.columns["iq"]) for one in enrolled(table, "v1.csv", "v2.csv")] == [("1", 99), ("2", 99)]


@pytest.mark.parametrize(("folders", "column", "count"), [(("north", "south"), "site", 4), (("v1", "v2"), "visit", 2)])
def test_init_gives_an_id_in_two_folders_two_rows(tmp_path, folders, column, count):
    write_recordings(tmp_path, [f"data/{folder}/{id}.csv" for folder in folders for id in ("P01", "P02")])
    draft = asd_vam.init(tmp_path, Screen(**SCREEN))
    assert draft.participants == count
    assert any(f"data/{folders[1]}/P01.csv" in line and f"under `{column}`" in line for line in draft.to_do)
    table = tmp_path / "participants.csv"
    table.write_text(table.read_text().replace(",,,,", ",TD,,,"))
    people = enrol(read_study(tmp_path)).checked()
    assert (len({one.id for one in people}), [len(one.recordings) for one in people]) == (count, [1] * 4)


@pytest.mark.parametrize(("size_cm", "is_doubted"), [((27, 48), True), ((48, 27), False), ((48, 33), False)])
def test_check_doubts_swapped_sides(enrolled, tmp_path, size_cm, is_doubted):
    enrolled("participant,group\nP01,TD\n", "a.csv", screen=SCREEN | {"width_cm": size_cm[0], "height_cm": size_cm[1]})
    assert any("swapped" in problem.text for problem in asd_vam.check(tmp_path).warnings) == is_doubted


MOVED = "participant,group,sex,site,visit,family\nP01,TD,F,north,1,\nP01,TD,,south,2,\n"


def test_a_child_who_changes_site_between_visits_is_one_person(enrolled):
    people = enrolled(MOVED, "north/v1.csv", "south/v2.csv")
    assert [(person.id, person.site, person.sex, person.family) for person in people] == [
        ("P01", "north", "F", "P01"),
        ("P01", "south", "F", "P01"),
    ]
    assert files_of(people) == [["v1.csv"], ["v2.csv"]]


@pytest.mark.parametrize(
    ("table", "ids", "families", "is_doubted"),
    [
        (MOVED.replace(",,south", ",M,south"), 2, 2, False),
        (MOVED.replace("1,\n", "1,A\n").replace("2,\n", "2,B\n"), 2, 2, False),
        (MOVED.replace("TD,,south", "ASD,,south"), 2, 1, True),
        (MOVED.replace("south,2", "south,1"), 2, 1, True),
        ("participant,group,site\nP01,TD,north\nP01,TD,south\n", 2, 1, True),
        (MOVED + "P02,TD,F,north,1,\nP02,TD,M,south,1,\n", 2, 1, True),
        (MOVED.replace(",\n", ",A\n") + "P02,TD,F,north,1,\nP02,TD,M,south,1,\n", 1, 1, False),
    ],
)
def test_an_id_that_may_be_one_child_stays_in_one_fold(enrolled, tmp_path, table, ids, families, is_doubted):
    people = enrolled(table, "north/v1.csv", "south/v2.csv" if "south,2" in table else "south/v1.csv")
    namesakes = [person for person in people if person.id.endswith("P01")]
    assert (len({person.id for person in namesakes}), len(in_families(namesakes))) == (ids, families)
    assert any("one child who moved" in problem.text for problem in asd_vam.check(tmp_path).warnings) == is_doubted


def test_bids_ids_match_their_recordings(enrolled):
    assert files_of(enrolled("participant_id\tgroup\nsub-P01\tTD\n", "a.csv")) == [["a.csv"]]
