import pytest

from asd_vam.core.errors import InputError
from asd_vam.study.conditions import select
from asd_vam.study.participant import Participant
from asd_vam.study.setup import Groups

PEOPLE = [
    Participant("a", "TD", age_years=3, sex="F", columns={"cars": None, "iq": 100.0, "site": "São Paulo"}),
    Participant("b", "ASD", age_years=4, sex="M", columns={"cars": 30.0, "iq": None, "site": "Recife"}),
    Participant("c", "ASD", age_years=9, sex="F", columns={"cars": 40.0, "iq": 70.0, "site": "Recife"}),
]


def kept(where):
    return "".join(person.id for person, keep in zip(PEOPLE, select(PEOPLE, where, Groups()), strict=True) if keep)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("age_years >= 4", "bc"),
        ("3 < AGE_YEARS < 9", "b"),
        ("asd: cars >= 36", "ac"),
        ("group == 'TD' or cars >= 36", "ac"),
        ("group = TD OR cars >= 36", "ac"),
        ("ASD: cars >= 36; age_years > 3", "c"),
        ("missing(iq) or iq >= 80", "ab"),
        ("not missing(iq) and iq >= 80", "a"),
        ("site in ['são paulo', 'recife'] and sex == 'female'", "ac"),
        ("group == 'TEA'", "bc"),
        ("site not in ['Recife']", "a"),
    ],
)
def test_conditions(where, expected):
    assert kept(where) == expected


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ("cars >= 36", r"empty cell for 1 people \(a\)"),
        ("not iq < 80", r"empty cell for 1 people \(b\)"),
        ("height > 1", "no column 'height'"),
        ("missing(agee) or age_years > 3", "no column 'agee'"),
        ("site != 'Recif'", "no cell of the table holds"),
        ("site > 3", "a number with text"),
        ("age_years >", "cannot be read"),
        ("age_years", "not a comparison"),
        ("print('x') == 1", "no column, number or quoted text"),
        ("age_years.real == 3", "no column, number or quoted text"),
    ],
)
def test_a_faulty_condition_is_explained_and_never_run(where, said, capsys):
    with pytest.raises(InputError, match=said):
        kept(where)
    assert not capsys.readouterr().out
