import errno
import os
import subprocess
import sys

import pytest

from asd_vam.core.files import write_csv, write_text
from asd_vam.model.file import save_model


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_file_and_no_draft(tmp_path, monkeypatch, clip_model, failure):
    def fail(_):
        raise failure

    path = tmp_path / "earlier.vam"
    write_text(path, "earlier")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        save_model(clip_model, path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "earlier")]


def test_a_kill_during_a_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "earlier.txt"
    write_text(path, "earlier")
    script = (
        "import pathlib, sys; from asd_vam.core.files import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as draft:\n"
        "    draft.write_text('half'); print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as writer:
        assert writer.stdout.readline()
        writer.kill()
    assert path.read_text() == "earlier"


def test_text_in_a_table_is_never_a_formula(tmp_path):
    write_csv(tmp_path / "t.csv", ["id", "value"], [["=1+1", -1.5], [" @x", None], ["é", float("nan")]])
    assert (tmp_path / "t.csv").read_text("utf-8-sig").splitlines() == ["id,value", "'=1+1,-1.5", "' @x,", "é,"]
