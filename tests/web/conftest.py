import pytest

from asd_vam.core.settings import make_settings
from asd_vam.model.file import save_model
from tests.reports.records import make_model


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modelos da clínica")
    save_model(make_model(simulated=True), folder / "clinic.vam")
    save_model(make_model(name="published", settings=make_settings(protocol="thesis")), folder / "thesis.vam")
    (folder / "broken.vam").write_text("no model")
    return folder
