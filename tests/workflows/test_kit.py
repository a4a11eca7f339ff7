import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import Distribution
from pathlib import Path

import pytest
from PIL import Image

import asd_vam
from asd_vam.clinic.clinic_file import read_clinic
from asd_vam.core.errors import InputError
from asd_vam.core.files import file_sha256
from asd_vam.core.settings import make_settings
from asd_vam.model.file import save_model
from tests.pdfs import page_texts
from tests.reports.records import make_model

VIDEO = b"a video"
# Stands in for uv: it notes each call, and makes a Python that prints its arguments.
UV = """#!/bin/sh
echo "$*" >> "$HOME/calls"
for last; do :; done
case $1 in
  venv) mkdir -p "$last/bin"; printf '#!/bin/sh\\nprintf "%%s|" "$@"' > "$last/bin/python"
    chmod +x "$last/bin/python";;
  pip) [ -f "$last" ] && [ ! -f "$HOME/offline" ];;
esac
"""
posix = pytest.mark.skipif(os.name == "nt", reason="the launcher for macOS and Linux")


def write_model(folder, **changes):
    video = folder / "study" / "media" / "clip 0.mp4"
    video.parent.mkdir(parents=True)
    video.write_bytes(VIDEO)
    (timeline,) = make_model().info.timelines
    media = timeline.media.model_copy(update={"file_name": video.name, "sha256": file_sha256(video)})
    save_model(make_model(timelines=[timeline.model_copy(update={"media": media})], **changes), folder / "m.vam")
    return folder / "m.vam"


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    Image.new("RGB", (8, 8)).save(folder / "mark.jpg")
    (folder / "ours.yaml").write_text("letterhead: Clínica\nlogo: mark.jpg\nlanguage: Português\n", "utf-8")
    return asd_vam.kit(write_model(folder), folder / "kit d'água", clinic=folder / "ours.yaml", paper="Letter")


def test_a_kit_holds_all_that_a_clinic_needs_in_its_language(kit):
    assert {path.name for path in kit.iterdir()} == {
        "m.vam", "stimuli", "model-card.pdf", "clinic.yaml", "logo.png", "guide.pdf", "program",
        "start-windows.cmd", "start-macos.command", "start-linux.sh",
    }  # fmt: skip
    assert (kit / "m.vam").read_bytes() == (kit.parent / "m.vam").read_bytes()
    assert (kit / "stimuli" / "clip 0.mp4").read_bytes() == VIDEO
    (guide,) = page_texts(kit / "guide.pdf")
    assert all(part in guide for part in ("Inicie o programa", "start-windows.cmd", "clip 0.mp4", "Não é um diagn"))
    assert "Ficha do modelo" in page_texts(kit / "model-card.pdf")[0]
    clinic = read_clinic(kit / "clinic.yaml")
    assert (clinic.letterhead, clinic.language, clinic.paper) == (("Clínica",), "pt-BR", "Letter") and clinic.logo_png


def test_the_clinic_files_examples_work_once_their_mark_is_removed(kit, tmp_path):
    shutil.copy(kit / "logo.png", tmp_path)
    text = (asd_vam.kit(kit / "m.vam", tmp_path / "kit") / "clinic.yaml").read_text("utf-8")
    (tmp_path / "clinic.yaml").write_text(re.sub(r"(?m)^#(?=\w)", "", text), "utf-8")
    clinic = read_clinic(tmp_path / "clinic.yaml")
    assert (len(clinic.letterhead), clinic.prevalence, clinic.screen.distance_cm) == (2, {"": 0.3}, 65)


def test_the_wheel_is_the_whole_package_and_a_clinic_installs_only_what_screens(kit, tmp_path):
    (wheel,) = kit.glob("program/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    packed = Distribution.at(next(tmp_path.glob("*.dist-info")))
    names = {str(file) for file in packed.files}
    assert {"asd_vam/__init__.pyi", "asd_vam/web/static/page.css", "asd_vam/features/sets/semantic.yaml"} <= names
    assert not [name for name in names if name.endswith(".pyc")]
    needed = (kit / "program" / "requirements.txt").read_text().splitlines()
    left_out = {re.match(r"[\w-]+", line)[0] for line in set(packed.requires) - set(needed)}
    assert left_out == {"av", "mediapipe", "opencv-contrib-python", "opencv-python-headless", "scikit-learn"}
    script = "import asd_vam.cli.main as main; print(main.__file__)"
    found = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert Path(found.stdout.strip()).is_relative_to(tmp_path)


def test_what_would_make_a_wrong_kit_is_refused_and_leaves_nothing(kit, tmp_path):
    with pytest.raises(InputError, match="exists already"):
        asd_vam.kit(kit / "m.vam", kit)
    with pytest.raises(InputError, match="research only"):
        asd_vam.kit(write_model(tmp_path / "thesis", settings=make_settings(protocol="thesis")), tmp_path / "kit")
    model = write_model(tmp_path / "edited")
    next(model.parent.rglob("*.mp4")).write_bytes(b"encoded again")
    with pytest.raises(InputError, match=r"clip 0\.mp4 is another file than the one trained on.*--stimuli"):
        asd_vam.kit(model, tmp_path / "kit")
    save_model(make_model(files=False), tmp_path / "bare.vam")
    with pytest.raises(InputError, match="Leave out --stimuli"):
        asd_vam.kit(tmp_path / "bare.vam", tmp_path / "kit", stimuli=tmp_path)
    assert not (tmp_path / "kit").exists()
    (tmp_path / "renamed.mp4").write_bytes(VIDEO)
    made = asd_vam.kit(model, tmp_path / "kit", stimuli=tmp_path / "renamed.mp4")
    assert (made / "stimuli" / "clip 0.mp4").read_bytes() == VIDEO


@pytest.fixture
def start(kit, tmp_path):
    """Runs the launcher on a computer with no Python and no uv, whose curl answers with an installer of `UV`."""
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("sh", "dirname", "uname", "mkdir", "rm", "touch", "chmod", "cp"):
        (tools / name).symlink_to(shutil.which(name))
    installer = 'mkdir -p "$UV_UNMANAGED_INSTALL"; cp "$HOME/uv" "$UV_UNMANAGED_INSTALL"'
    for path, text in ((tmp_path / "uv", UV), (tools / "curl", f"#!/bin/sh\necho '{installer}'")):
        path.write_text(text)
        path.chmod(0o755)

    def run(launcher, *arguments):
        computer = {"HOME": str(tmp_path), "PATH": str(tools)}
        command = [kit / launcher, *arguments]
        return subprocess.run(command, env=computer, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")

    return run


@posix
def test_a_launcher_sets_itself_up_once_and_opens_the_page(kit, start, tmp_path):
    first = start("start-linux.sh")
    assert first.stdout == f"-I|-m|asd_vam|serve|{kit}|--clinic|{kit / 'clinic.yaml'}|"
    assert "Instalando" in first.stderr
    (tmp_path / "calls").unlink()
    assert start("start-macos.command", "screen", "a b").stdout == "-I|-m|asd_vam|screen|a b|"
    assert not (tmp_path / "calls").exists()


@posix
def test_a_setup_that_fails_says_so_and_is_tried_again(start, tmp_path):
    (tmp_path / "offline").touch()
    failed = start("start-linux.sh")
    assert (failed.returncode, failed.stdout) == (1, "") and "Verifique a conexão" in failed.stderr
    (tmp_path / "offline").unlink()
    again = start("start-linux.sh")
    assert "Instalando" in again.stderr and "|serve|" in again.stdout


def test_the_windows_files_are_saved_as_windows_reads_them(kit):
    script, launcher = (kit / "program" / "start.ps1").read_bytes(), (kit / "start-windows.cmd").read_bytes()
    assert script.decode().startswith("\ufeff") and launcher.isascii()
    for text in (script, launcher):
        assert text.count(b"\n") == text.count(b"\r\n") and not re.search(rb"&&|\|\||\{\{", text)
