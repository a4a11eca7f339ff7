import pickle

import pytest

from asd_vam.core.errors import CodedError, InputError
from asd_vam.core.geometry import Screen
from asd_vam.core.yaml_files import read_record, read_yaml

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
REFUSED = {
    "brackets": ("a: " + "[" * 900 + "]" * 900, "yaml_too_deep"),
    "dashes": ("- " * 5000 + "x", "yaml_too_deep"),
    "aliases": (ALIASES, "yaml_too_many"),
    "aliases of a long text": (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "yaml_too_many"),
    "an alias inside itself": ("a: &a [*a]", "yaml_invalid"),
    "a list as a key": ("[a]: b", "yaml_invalid"),
    "a tab": ("a:\n\tb: c", "yaml_invalid"),
    "two documents": ("a: b\n---\nc: d", "yaml_invalid"),
    "a control character": ("a: \x07", "yaml_bad_character"),
    "a key twice": ("a: 1\nb: 2\na: 3", "yaml_twice"),
    "too long": ("#" * 5_000_001, "yaml_too_large"),
}


def written(folder, text):
    (folder / "my.yaml").write_text(text, encoding="utf-8")
    return folder / "my.yaml"


@pytest.mark.parametrize("kind", REFUSED)
def test_a_refusal_is_short_and_names_the_file(tmp_path, kind):
    text, code = REFUSED[kind]
    with pytest.raises(CodedError, match=r"my\.yaml") as refusal:
        read_yaml(written(tmp_path, text))
    assert refusal.value.message.code == code and len(refusal.value.text("pt-BR")) < 400


def test_values_stay_as_typed_and_aliases_work(tmp_path):
    text = "a: &ids [007, no, 'null', '']\nb: *ids\nc:\nd: ~"
    ids = ["007", "no", "null", ""]
    assert read_yaml(written(tmp_path, text)) == {"a": ids, "b": ids, "c": None, "d": None}


def test_faulty_entries_are_named_in_the_readers_language(tmp_path):
    text = f"width_px: 1920 px\nheight_px: 1080\nwidth_cm: 527\nheight_cm: {'x' * 9000}\ndistancia: 60"
    with pytest.raises(InputError) as refusal:
        read_record(Screen, written(tmp_path, text))
    assert pickle.loads(pickle.dumps(refusal.value)).text("pt-BR").splitlines()[1:] == [
        "  width_px = 1920 px: deve ser um número inteiro, sem unidade",
        "  width_cm = 527: deve ser no máximo 250",
        f"  height_cm = {'x' * 80}…: deve ser um número, escrito como 52.7, sem unidade",
        "  distance_cm: está faltando; acrescente",
        "  distancia: chave desconhecida; verifique a grafia",
    ]
