import os

import pytest
from hypothesis import HealthCheck, settings
from support import Scripted

import eventfold
from eventfold.cli.run import SAMPLE

# The tests run in two processes, and PyTorch's threads spin while they wait for a core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "quick", derandomize=True, max_examples=150, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def news():
    """The real default pack."""
    return eventfold.load()


@pytest.fixture(scope="session")
def sample_table(news):
    return news.run([SAMPLE])


@pytest.fixture(scope="session")
def _scripted():
    return Scripted()


@pytest.fixture
def scripted(_scripted):
    """A pipeline that needs no model: it finds the mentions that `support.marked` wrote down."""
    _scripted.reset()
    return _scripted


@pytest.fixture
def own_cache(tmp_path_factory, monkeypatch):
    """Keeps the models that a test builds out of the user's cache."""
    monkeypatch.setenv("EVENTFOLD_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
