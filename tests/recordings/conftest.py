import pytest

from tests.recordings.formats import simulate


@pytest.fixture(scope="session")
def gaze():
    return simulate()
