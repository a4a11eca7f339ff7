import pytest

from tests.live.rig import Rig


@pytest.fixture
def rig(monkeypatch, tmp_path):
    rig = Rig(monkeypatch, tmp_path / "recordings")
    yield rig
    if rig.session and rig.session.step != "done":
        rig.session.end("program_closed")
