import pytest

from asd_vam.clinic.clinic_file import read_clinic, stated_language
from asd_vam.core.errors import InputError
from tests.clinic.folders import write


@pytest.mark.parametrize("typed", ["0.25", "0,25", ".25", "25%", "25,0 %", "1 in 4", "1 em cada 4", "1/4", "1:4"])
def test_a_prevalence_as_people_type_it(tmp_path, typed):
    assert read_clinic(write(tmp_path, "clinic.yaml", f"prevalence: {typed}")).prevalence == {"": 0.25}


@pytest.mark.parametrize("entry", ["prevalence: 25", "prevalence: 1", "prevalence: 0%", "logo: none.png", "papr: A4"])
def test_a_bad_clinic_file_is_named_with_its_fault(tmp_path, entry):
    with pytest.raises(InputError, match=rf"(?s)clinic\.yaml.*{entry.split(':')[0]}"):
        read_clinic(write(tmp_path, "clinic.yaml", entry))


def test_a_long_file_is_refused_unread(tmp_path):
    with pytest.raises(InputError, match="over 50 kB"):
        read_clinic(write(tmp_path, "clinic.yaml", "".join(f"key{number}: x\n" for number in range(40_000))))


def test_a_faulty_file_still_tells_its_language(tmp_path):
    path = write(tmp_path, "clinic.yaml", "letterhead: [\r\nlanguage: 'Português' # idioma\r\n")
    with pytest.raises(InputError) as refusal:
        read_clinic(path)
    assert "não é YAML válido" in refusal.value.text(stated_language(path))
