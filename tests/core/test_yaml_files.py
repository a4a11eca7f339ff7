import pickle

import pytest
import yaml

from asd_vam.core.errors import CodedError, InputError
from asd_vam.core.geometry import Screen
from asd_vam.core.yaml_files import as_record, read_record, read_yaml
from asd_vam.stimuli.compose.recipe import Recipe
from asd_vam.study.study import read_study
from tests.cohorts import SCREEN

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
        "  distancia: chave desconhecida; as válidas são width_px, height_px, width_cm, height_cm, distance_cm",
    ]


@pytest.mark.parametrize(
    ("entries", "where", "keys"),
    [
        ({"stimuli": [{"nome": "a"}]}, "stimuli > item 1 > nome", "name, aliases, file, .*, votes, .*"),
        ({"stimuli": [{"name": "a", "regions": [{"nmae": "b"}]}]}, "regions > item 1 > nmae", "rectangle, .*, feature"),
        ({"sites": {"screen": {"onset": {"offset": 3}}}}, "sites > screen > onset > offset", "pattern, .*, offset_ms"),
        ({"path": "x"}, "path", "recordings, screen, placement, columns, onset, name, .*"),
    ],
)
def test_an_unknown_key_lists_the_valid_ones_and_nothing_else(tmp_path, entries, where, keys):
    study = {"recordings": "*.csv", "screen": SCREEN, "stimuli": [{"name": "a"}]} | entries
    with pytest.raises(InputError, match=f"{where}: unknown key; the valid ones are {keys}$") as refusal:
        read_study(written(tmp_path, yaml.safe_dump(study)))
    assert len(refusal.value.problems) == 1


def test_no_fault_is_told_in_english_to_a_portuguese_reader(tmp_path):
    with pytest.raises(InputError) as refusal:
        as_record(Recipe, {"shots": [], "arrangement": "x", "fill": "talvez", "width_px": "161"}, "r.yaml")
    assert refusal.value.text("pt-BR").splitlines()[1:] == [
        "  shots: deve ter pelo menos 1 item",
        "  arrangement = x: deve ser um destes: side_by_side, stacked",
        "  width_px = 161: deve ser um múltiplo de 2",
        "  fill = talvez: deve ser true ou false",
    ]
    with pytest.raises(InputError) as refusal:
        read_yaml(written(tmp_path, "a: 1\nnome: Clínica: Sol"))
    assert "linha 2: não é YAML válido, em `nome: Clínica: Sol` ou logo depois. Faça" in refusal.value.text("pt-BR")


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("p: {Geral: 1,5%, Irmãos: 18,7 %,b: 0,25}", {"p": {"Geral": "1,5%", "Irmãos": "18,7 %", "b": "0,25"}}),
        ("p: {a: 1,2: 3}", {"p": {"a": "1", "2": "3"}}),
        ("ação: “Sol: d'água”  # é\r\nb: ‘C:\\logo.png’", {"ação": "Sol: d'água", "b": "C:\\logo.png"}),
        ("a: [“São, 1”, “b”]\nc: {“Irmãos”: “1,5%”}", {"a": ["São, 1", "b"], "c": {"Irmãos": "1,5%"}}),
        ("a: Clínica “Sol”\nb: |\n  “Cuidar”\nc: “x”", {"a": "Clínica “Sol”", "b": "“Cuidar”\n", "c": "x"}),
        ("a: \"A “B”, C\"\nb: 'A “B”, C'", {"a": "A “B”, C", "b": "A “B”, C"}),
    ],
)
def test_decimal_commas_in_braces_and_curly_quotes(tmp_path, text, content):
    assert read_yaml(written(tmp_path, text)) == content


def test_a_number_may_have_a_decimal_comma_unless_it_could_be_thousands(tmp_path):
    text = "{width_px: 1920, height_px: 1080, width_cm: 52,7, height_cm: 29,65, distance_cm: 65}"
    screen = read_record(Screen, written(tmp_path, text))
    assert (screen.width_cm, screen.height_cm) == (52.7, 29.65)
    with pytest.raises(InputError, match="width_cm = 52,700: must be a number"):
        read_record(Screen, written(tmp_path, text.replace("52,7", "52,700")))
