import pytest

from tests.gaze.formats import simulate


@pytest.fixture(scope="session")
def gaze():
    return simulate()
