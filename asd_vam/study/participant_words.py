"""The words that people use in participants tables, in English, Portuguese and Spanish, as `column_key` gives them."""

from collections.abc import Iterable

from asd_vam.core.text import folded
from asd_vam.recordings.tables.cells import column_key
from asd_vam.study.setup import Groups


def _words(text: str) -> tuple[str, ...]:
    return tuple(column_key(word) for word in text.split(","))


COLUMNS = {
    "participant": _words(
        "participant, participant_id, participant name, participante, subject, subject_id, record_id, study_id,"
        "child_id, id, código, code, sujeito, paciente, patient, patient_id"
    ),
    "group": _words("group, grupo, diagnosis, diagnóstico, dx, class"),
    "age_years": _words("age_years, age in years, age_yrs, idade_anos, idade em anos, age, idade, edad"),
    "age_months": _words("age_months, age in months, idade_meses, idade em meses, edad_meses"),
    "sex": _words("sex, sexo, gender, gênero"),
    "site": _words("site, centro, centre, center, redcap_data_access_group, data access group"),
    "family": _words("family, family_id, família"),
    "exclude": _words("exclude, excluded, exclusion, exclusion_reason, excluir, exclusão"),
    "name": _words("name, nome, nombre"),
}
"""A column's own name -> the headers taken for it, the preferred first."""
REDCAP_ROW_KINDS = _words("redcap_event_name, redcap_repeat_instrument, event name, repeat instrument")
"""With one of these columns, a person has several rows."""
VISIT_COLUMNS = _words("visit, visita, visit_id, visit number, timepoint")
RECORDING_COLUMNS = _words("recording, recordings, recording name, file, files, file name, gravação, arquivo, archivo")
DATE_COLUMNS = _words("visit_date, recording date, date, data da visita, data, fecha")
VISIT_WORDS = "visit|visita|v|session|sessão|sesión|ses|timepoint|time|t|wave"
"""What comes before a visit's number in a file's name, as a regular expression."""
NO = _words("no, n, false, 0, não, falso, unchecked")
_SEXES = {
    "F": _words("f, female, girl, woman, fem, feminino, femenino, menina, mulher"),
    "M": _words("m, male, boy, man, masc, masculino, menino, homem"),
}
_SAME_GROUP = (
    _words("asd, tea, autism, autistic, autismo, autista, autism spectrum disorder, transtorno do espectro autista"),
    _words(
        "td, dt, control, controls, controle, typical, típico, nt, neurotypical, neurotípico, typical development,"
        "typically developing, desenvolvimento típico"
    ),
)


def column_among(names: Iterable[str], words: tuple[str, ...]) -> str | None:
    by_key = {column_key(name): name for name in names}
    return next((by_key[word] for word in words if word in by_key), None)


def sex_of(cell: str) -> str:
    return next((sex for sex, words in _SEXES.items() if column_key(cell) in words), cell)


def group_of(cell: str, groups: Groups) -> str | None:
    """The study's label that this cell means. Punctuation counts, so `ASD?` and `ASD-` are not `ASD`."""
    if exact := [label for label in groups.labels if folded(label) == folded(cell)]:
        return exact[0]
    if not cell.replace(" ", "").replace("_", "").isalnum():
        return None
    words = next((words for words in _SAME_GROUP if column_key(cell) in words), (column_key(cell),))
    alike = [label for label in groups.labels if column_key(label) in words]
    return alike[0] if len(alike) == 1 else None
