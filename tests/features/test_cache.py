import shutil

import pytest

from asd_vam.features.cache import cached, entry_path


def stored(content, writes):
    return cached(
        entry_path(content, "test"),
        lambda path: path.read_text(),
        lambda path: writes.append(path.write_text(content)),
    )


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "one byte changed": lambda path: path.write_text("firsT"),
    "deleted": lambda path: path.unlink(),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
    "its folder a file": lambda path: (shutil.rmtree(path.parent), path.parent.touch()),
    "its seal garbled": lambda path: path.with_name("seal").write_bytes(b"\xff"),
    "another entry": lambda path: shutil.copytree(entry_path("other", "test").parent, path.parent, dirs_exist_ok=True),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_made_again_once(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("ASD_VAM_CACHE", str(tmp_path))
    stored("first", []), stored("other", [])
    DAMAGE[damage](entry_path("first", "test"))
    writes = []
    assert [stored("first", writes), stored("first", writes)] == ["first", "first"]
    assert len(writes) == 1
