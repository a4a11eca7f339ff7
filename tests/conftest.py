import gc
import os
from pathlib import Path

import pytest

import asd_vam
from tests.cohorts import LONG_MS, clip_cohort, write_clip_study, write_picture_study

# The tests themselves run on two cores. Those of parallel work ask for their number of jobs.
os.environ |= {"LOKY_MAX_CPU_COUNT": "1", "OPENBLAS_NUM_THREADS": "1"}
gc.set_threshold(50_000)


def pytest_collection_modifyitems(items):
    """The slowest files first, so that neither core is left alone with one at the end."""
    items.sort(key=lambda item: (item.path.name != "test_demo.py", item.path.parent.name != "workflows"))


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


@pytest.fixture(scope="session")
def clip_study(tmp_path_factory):
    return write_clip_study(tmp_path_factory.mktemp("clip study"))


@pytest.fixture(scope="session")
def clip_model_file(clip_study, tmp_path_factory):
    """A model that gives labels, in about two seconds. `tests.cohorts.clip_gaze` makes recordings for it."""
    path = tmp_path_factory.mktemp("models") / "clip.vam"
    asd_vam.train(clip_study, path, learner="observed")
    return path


@pytest.fixture(scope="session")
def clip_model(clip_model_file):
    return asd_vam.load_model(clip_model_file)


@pytest.fixture(scope="session")
def long_clip_model(tmp_path_factory):
    """Twice as long, so that a part of a recording can be judged."""
    folder = tmp_path_factory.mktemp("long clip")
    study = write_clip_study(folder, *clip_cohort(12, length_ms=LONG_MS), length_ms=LONG_MS)
    return asd_vam.train(study, folder / "m.vam", learner="observed", folds=3)


@pytest.fixture(scope="session")
def picture_study(tmp_path_factory):
    return write_picture_study(tmp_path_factory.mktemp("picture study"))
