import pickle
from string import Formatter

from asd_vam.core.errors import CodedError
from asd_vam.core.language import LANGUAGES, catalogue, translate


def test_every_message_has_both_languages_with_the_same_values():
    for code, sentences in catalogue().items():
        assert set(sentences) == set(LANGUAGES), code
        english, portuguese = (
            {field for _, field, _, _ in Formatter().parse(text) if field} for text in sentences.values()
        )
        # Every sentence of a report may use these two nouns.
        assert english ^ portuguese <= {"person", "people"}, code


def test_portuguese_has_decimal_commas():
    assert "3,5°" in translate("calibration_offset", "pt-BR", offset_deg=3.5, limit_deg=3.0)


def test_an_error_survives_the_way_back_from_a_worker():
    error = pickle.loads(pickle.dumps(CodedError("model_damaged", file="{m}.vam")))
    assert error.text("pt-BR").startswith("{m}.vam: este")
