from eventfold import Workspace
from eventfold.bench import stores
from eventfold.review import growth


def test_the_linking_benchmark_builds_a_store_and_then_grows_it_by_a_hundred_and_by_one(tmp_path, monkeypatch):
    added, grow = [], growth.grow
    monkeypatch.setattr(growth, "grow", lambda db, pipeline, new: added.append(len(new)) or grow(db, pipeline, new))
    assert len(stores._grow(tmp_path, 2500)) == 3 and added == [100, 1]
    store = Workspace(tmp_path)
    assert sum(len(event.mentions) for event in store) == 2601
    assert len(store.events(document="generated-0")[0].documents) == 2601 // 50
