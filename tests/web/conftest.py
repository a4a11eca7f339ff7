import zipfile

import pytest

from asd_vam.core.settings import make_settings
from asd_vam.model.file import save_model
from tests.clinic.folders import MODEL
from tests.reports.records import make_model


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Two models of one study, and three that are not for a clinic."""
    folder = tmp_path_factory.mktemp("modelos da clínica")
    save_model(MODEL, folder / "clinic.vam")
    save_model(make_model(simulated=True, segments=26), folder / "newer.vam")
    save_model(make_model(name="published", settings=make_settings(protocol="thesis")), folder / "thesis.vam")
    (folder / "broken.vam").write_text("no model")
    with zipfile.ZipFile(folder / "clinic.vam") as whole, zipfile.ZipFile(folder / "altered.vam", "w") as altered:
        for name in whole.namelist():
            altered.writestr(name, b"" if name.endswith(".jpg") else whole.read(name))
    return folder
