import json
import shutil

import onnx
import pytest

from eventfold import ModelError
from eventfold.extract.build import built_model
from eventfold.files import cached
from eventfold.pack import BUILT_IN, Pack, write_manifest


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUILT_IN / "news-small", tmp_path / "pack")


@pytest.mark.parametrize("name", ["weights.safetensors", "text.onnx", "link.safetensors", "pack.json"])
def test_a_damaged_file_is_named_with_the_remedy(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(ModelError, match=f"{name} is damaged.*Copy the pack again"):
        Pack(folder)


def test_an_unknown_model_lists_the_known():
    with pytest.raises(ModelError, match="news, news-small"):
        Pack("nwes")


def test_a_newer_pack_is_refused(folder):
    (folder / "pack.json").write_text(json.dumps({"format": 2, "anything": "else"}))
    with pytest.raises(ModelError, match=r"format 2.*Upgrade"):
        Pack(folder)


def test_a_graph_that_names_a_file_is_not_loaded(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("EVENTFOLD_CACHE", str(tmp_path / "cache"))
    manifest, model = Pack(folder).manifest, onnx.load(folder / "text.onnx")
    model.graph.initializer[0].external_data.add(key="location", value="elsewhere.bin")
    (folder / "text.onnx").write_bytes(model.SerializeToString())
    write_manifest(folder, manifest)
    with pytest.raises(ModelError, match="more than a model's arithmetic"):
        built_model(Pack(folder), "int8")


def test_the_cache_is_built_once_and_again_when_cut_short(tmp_path, monkeypatch):
    monkeypatch.setenv("EVENTFOLD_CACHE", str(tmp_path))
    builds = []

    def build(folder):
        builds.append((folder / "data").write_text("whole"))

    def fail(folder):
        (folder / "data").write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("thing", fail)
    assert cached("thing", build) == cached("thing", build)
    assert len(builds) == 1
    (tmp_path / "thing/data").write_text("who")
    assert (cached("thing", build) / "data").read_text() == "whole"
