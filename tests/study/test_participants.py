import pandas as pd
import pytest

from asd_vam.core.errors import InputError
from asd_vam.study.participant_identity import participant_key
from asd_vam.study.participants import MAX_PARTICIPANTS, read_participants
from asd_vam.study.setup import Groups
from tests.recordings.formats import workbook

CLEAN = "participant,group,age_years,sex,site,cars\n007,ASD,4.5,M,São Paulo,32.5\n7,TD,3,F,São Paulo,\n"
EXPECTED = [("007", "ASD", 4.5, "M", "São Paulo", 32.5), ("7", "TD", 3.0, "F", "São Paulo", None)]
KEPT = {
    "clean": CLEAN,
    "brazilian excel": (
        "Participante;Grupo;Idade;Sexo;Centro;CARS\r\n007;TEA;4,5;Masculino;São Paulo;32,5\r\n"
        "7;DT;3;menina;são paulo ;-\r\n"
    ).encode("cp1252"),
    "title, empty rows and a footnote": (
        f"Participant, by site\n\n{CLEAN.replace('32.5', '32.5' + chr(10) + ',,,,,')}\n* Ages at the first visit\n"
    ),
    "loose words": 'ID\tDiagnosis\tAge (months)\tGender\tSite\tCARS\n="007"\tasd \t54\tboy\tSão Paulo\t32.5\n'
    "7\tControl\t36\tf\tSão Paulo\tNA\n",
    "redcap, a row per event": (
        "record_id,redcap_event_name,redcap_data_access_group,group,age,sex,cars\n"
        "007,intake,São Paulo,ASD,4.5,Male,\n007,visit,São Paulo,,,,32.5\n7,intake,São Paulo,TD,3,Female,\n"
    ),
    "workbook with notes first": workbook(
        pd.DataFrame({"notes": ["none"]}),
        pd.DataFrame([EXPECTED[0], (7, *EXPECTED[1][1:])], columns=CLEAN.split("\n")[0].split(",")),
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(content, groups=Groups()):  # noqa: B008 (frozen)
        path = tmp_path / "people.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_participants(path, groups)

    return read


@pytest.mark.parametrize("way", KEPT)
def test_a_table_reads_alike_however_it_is_kept(read, way):
    people = read(KEPT[way])
    assert [(p.id, p.group, p.age_years, p.sex, p.site, p.columns["cars"]) for p in people] == EXPECTED
    assert people[0].columns["age_years"] == 4.5


def test_every_problem_is_named_at_once_with_its_rows(read):
    with pytest.raises(InputError) as caught:
        read("Our study\nparticipant,group,age\nP1,ASD,4\n\np1 ,TD,4\nP2,ASD?,4\n,TD,4\nP3,,4\nP4,TD,four\nP5,TD,4,5\n")
    expected = ["rows 3, 5: the id", 'row 6: the group "ASD?"', "row 7: the id is empty", "row 8: the group is empty"]
    for words in [*expected, 'row 9: "four"', "row 10: more cells", "people.csv"]:
        assert words in str(caught.value)
    assert "linhas 3, 5" in caught.value.text("pt-BR")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("who,group\nP1,ASD\n", "no column is named `participant`"),
        ("participant,age\nP1,4\n", "no column is named `group`"),
        ("participant,group\n", "lists nobody"),
        ("participant,group\nP1,1\n", 'the group "1"'),
        ("participant,group,Group\nP1,ASD,TD\n", "more than one column"),
        ('participant,group,note\nP1,ASD,"open\nP2,TD,x\n', "quotation mark"),
        ("record_id,redcap_event_name,group\n1,a,ASD\n1,b,TD\n", "rows 2, 3"),
        ("participant,group\n" + "".join(f"{n},TD\n" for n in range(MAX_PARTICIPANTS + 1)), "limit of 10000"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_ambiguous_is_refused_by_cause(read, content, words):
    with pytest.raises(InputError, match=words):
        read(content)


def test_a_study_s_own_labels_come_before_the_usual_words(read):
    groups = Groups(reference="Control", case="TEA", others=("language delay", "TD"))
    people = read("id,group\n1,control\n2,asd\n3,Language_Delay\n4,td\n", groups)
    assert [person.group for person in people] == ["Control", "TEA", "language delay", "TD"]


def test_exclusions_and_families(read):
    people = read("id,group,exclude,family\n1,TD,no,01\n2,TD,0,1\n3,,withdrew,\n4,ASD,,F\n5,ASD,FALSE,f\n")
    assert [person.exclude for person in people] == [None, None, "withdrew", None, None]
    assert [person.family for person in people] == ["01", "1", None, "F", "F"]


def test_a_clinic_s_table_needs_no_groups(read):
    (child,) = read("participant;nome;idade\nP1;Sample Name;2,5\n", None)
    assert (child.group, child.columns["name"], child.age_years) == ("", "Sample Name", 2.5)
    assert [person.id for person in read("participant\n007\n", None)] == ["007"]


def test_ids_match_regardless_of_case_spacing_and_unicode_form():
    assert participant_key(" Criança  01") == participant_key("crianc\u0327a 01")
    assert participant_key("007") != participant_key("7") == participant_key("7.0")
