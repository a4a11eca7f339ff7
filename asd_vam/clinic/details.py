"""A child's name, age and sex, as a clinician types them."""

import re

from asd_vam.core.errors import CodedError
from asd_vam.core.records import Record
from asd_vam.core.text import folded
from asd_vam.screening.result import Child
from asd_vam.study.participant_words import sex_of

MAX_AGE_YEARS = 120
MAX_NAME_CHARACTERS = 200


class Details(Record):
    """The page's fields, letter for letter: a browser's own number field drops a comma that it does not expect."""

    years: str = ""
    months: str = ""
    name: str = ""
    sex: str = ""

    def child(self, participant: str) -> Child:
        return child_of(participant, self.name, self._age_years(participant), self.sex)

    def _age_years(self, participant: str) -> float:
        if not (self.years.strip() or self.months.strip()):
            raise CodedError("clinic_age_required", participant=participant)
        years, months = (typed_age(text.strip() or "0", participant) for text in (self.years, self.months))
        # 3.5 years and 6 months may be one age said twice, as may 3 years and 42 months.
        if years and months and (years % 1 or months >= 12):
            raise CodedError("clinic_age_twice", participant=participant, years=self.years, months=self.months)
        return years + months / 12


def typed_age(text: str, participant: str) -> float:
    """With a decimal point or comma, in any language: no age has thousands."""
    if not re.fullmatch(r"\d+([.,]\d*)?|[.,]\d+", number := folded(text)):
        raise CodedError("clinic_age_no_number", participant=participant, found=text)
    return float(number.replace(",", "."))


def child_of(participant: str, name: str | None, age_years: float | None, sex: str | None) -> Child:
    """`participant` says in an error whose details these are."""
    if age_years is not None and not 0 < age_years <= MAX_AGE_YEARS:
        raise CodedError("clinic_bad_age", participant=participant, found=f"{age_years:g}")
    if name and len(name) > MAX_NAME_CHARACTERS:
        raise CodedError("clinic_long_name", participant=participant, limit=MAX_NAME_CHARACTERS)
    return Child(name=" ".join((name or "").split()) or None, age_years=age_years, sex=sex_of(sex) if sex else None)
