import pytest

from asd_vam.clinic.details import Details
from asd_vam.core.errors import CodedError


@pytest.mark.parametrize(
    ("years", "months", "age_years"),
    [
        ("3,5", "", 3.5),
        ("0,5", "", 0.5),
        (" 3.5", "0", 3.5),
        (",5", "", 0.5),
        ("3", "6", 3.5),
        ("", "30", 2.5),
        ("0", "18", 1.5),
    ],
)
def test_an_age_as_people_type_it(years, months, age_years):
    assert Details(years=years, months=months).child("A").age_years == age_years


@pytest.mark.parametrize(
    ("years", "months", "code"),
    [
        ("3.5", "6", "clinic_age_twice"),
        ("3", "42", "clinic_age_twice"),
        (" ", "", "clinic_age_required"),
        *((years, "", "clinic_bad_age") for years in ("0", "121")),
        *((years, "", "clinic_age_no_number") for years in ("3 years", "-3", "3 5", "1e1", "nan", "3,5,1")),
    ],
)
def test_an_unclear_age_is_refused(years, months, code):
    with pytest.raises(CodedError) as refusal:
        Details(years=years, months=months).child("A")
    assert refusal.value.message.code == code
