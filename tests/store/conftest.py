import pytest
from support import story

from eventfold import Workspace


@pytest.fixture
def workspace(tmp_path, scripted):
    """The story's three rows: the Kisumu ferry (a, b, c), the Cebu ferry (d) and an arrest (e)."""
    found = Workspace(tmp_path / "out", scripted, create=True)
    found.add(story(scripted))
    assert [event.documents for event in found] == [["a", "b", "c"], ["d"], ["e"]]
    return found
