import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASD_VAM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("ASD_VAM_DATA"):
        pytest.skip("set ASD_VAM_DATA to the folder of real recordings")
    return Path(os.environ["ASD_VAM_DATA"])
