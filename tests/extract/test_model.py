import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest
import regex
from farm import HARVEST, harvests
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES, SHARED, needs_corpora

import eventfold
from eventfold.cli.run import SAMPLE
from eventfold.extract.extractor import Extractor
from eventfold.extract.spans import mend
from eventfold.pack import WEIGHTS, Pack, write_manifest
from eventfold.read import read

pytestmark = pytest.mark.model
ARREST = "Police arrested Ivo Brandt in Graz."


def found(annotated):
    return [
        (m.type, annotated.text[slice(*m.trigger)], {a.role: annotated.text[slice(*a.span)] for a in m.args})
        for m in annotated.events
    ]


@pytest.mark.parametrize("name", ["news", "news-small"])
def test_both_packs_read_both_languages(name):
    english, chinese = eventfold.load(name).extract([ARREST, "警方在上海逮捕了王立新。"])
    assert found(english) == [("arrest", "arrested", {"suspect": "Ivo Brandt", "authority": "Police", "place": "Graz"})]
    assert found(chinese) == [("arrest", "逮捕", {"suspect": "王立新", "authority": "警方", "place": "上海"})]


def test_each_event_of_a_long_text_is_found_once(news):
    text = ("The orchard was quiet, and the light lay flat on the grass. " * 23 + ARREST + " ") * 6
    (annotated,) = news.extract([text])
    assert [m.trigger[0] for m in annotated.events] == [match.start() for match in regex.finditer("arrested", text)]


def test_texts_without_words_have_no_events(news):
    assert [a.events for a in news.extract(["", " \r\n", "\ufeff\u200b", "\0", "<s></s>", "a" * 5000])] == [[]] * 6


def test_wrapping_and_capitals_change_nothing(news):
    texts = [
        "警方周五在上海逮捕了三名嫌疑人，其中包括某公司前任董事长王立新，案件仍在调查。",
        "Fire destroys bakery in Graz\nNobody was hurt.",
    ]
    changed = [
        "\r\n".join(texts[0][n : n + 20] for n in range(0, 40, 20)) + "\r\n",
        texts[1].upper()[:28] + texts[1][28:],
    ]
    clean, other = (
        [str(found(a)).replace("\\r\\n", "").lower() for a in news.extract(side)] for side in (texts, changed)
    )
    assert clean == other


NOISE = st.lists(
    st.sampled_from(["👩‍👩‍👧", "❤️", "\r\n", "世界", "e\u0301", " ", "\u200b", "ﬁ", "\ufeff", "。"]), max_size=6
).map("".join)


@settings(max_examples=25)
@given(
    NOISE, NOISE, st.sampled_from(["Rene\u0301e Dupre\u0301", "Nguye\u0302\u0303n Va\u0306n Lo\u031b\u0323i", "王立新"])
)
def test_citations_are_exact_and_whole(news, before, after, name):
    text = f"{before}. Police arrested {name} in Graz on March 3.{after}"
    edges = {character.end() for character in regex.finditer(r"\X", text)}
    (event,) = news.run([text])
    assert event.values("suspect")[0].citations[0].text == name
    for citation in event.mentions + [c for value in event.arguments for c in value.citations]:
        assert text[citation.start : citation.end] == citation.text
        assert {citation.start, citation.end} <= edges


def test_batch_size_order_and_threads_change_no_bit(news):
    documents = list(read([SAMPLE])) * 2

    def run(some, **options):
        return {
            a.id: a.events for a in Extractor(news.pack.manifest, news.schema, news.extractor.engine, **options)(some)
        }

    assert run(documents, batch_tokens=1, workers=1) == run(documents[::-1], batch_tokens=4000, workers=3)


@needs_corpora
def test_the_graphs_match_the_reference_arithmetic(tmp_path, own_cache):
    pack = shutil.copytree(Pack().folder, tmp_path / "starting-weights")
    shutil.copyfile(SHARED / "model/news.safetensors", pack / WEIGHTS)
    write_manifest(pack, Pack().manifest)
    expected = [json.loads(line) for line in (SHARED / "model/expected.jsonl").read_text("utf-8").splitlines()]
    for true, ours in zip(
        expected, eventfold.load(pack, precision="float32").extract([d["text"] for d in expected]), strict=True
    ):
        assert [(m.type, m.trigger, m.happened) for m in ours.events] == [
            (e["type"], tuple(e["trigger"]), e["happened"]) for e in true["events"]
        ]
        for event, mention in zip(true["events"], ours.events, strict=True):
            assert {(a.role, a.span) for a in mention.args} == {
                (a["role"], mend(true["text"], *a["span"])) for a in event["args"]
            }
            np.testing.assert_allclose(np.frombuffer(mention.vector, "<f2"), event["vector"], atol=2e-3)


def test_a_cached_model_needs_no_network_and_no_torch(news):
    news.run([ARREST])
    program = f"""
import sys
sys.addaudithook(lambda name, _: sys.exit(name) if name in ("socket.connect", "socket.getaddrinfo") else None)
import eventfold
assert "numpy" not in sys.modules
print(eventfold.load().run([{ARREST!r}])[0].type, {{"torch", "transformers", "huggingface_hub"}} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "arrest set()\n"


def test_cuda_is_used_in_float32_when_it_starts_and_is_never_silently_the_cpu(monkeypatch, own_cache):
    started, asked, real = [], [], onnxruntime.InferenceSession

    def stand_in(model, options=None, providers=()):
        asked.append(providers[0])
        session = real(model, options, providers=providers[-1:])
        return SimpleNamespace(run=session.run, get_providers=lambda: [*started, *providers[-1:]])

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "InferenceSession", stand_in)
    assert eventfold.load().running.precision == "int8"
    with pytest.raises(eventfold.InputError, match="CUDA does not start"):
        eventfold.load(device="cuda").run(["Bo died."])
    started.append("CUDAExecutionProvider")
    assert harvests(FIXTURES / "pack-1") == HARVEST and asked[-2:] == started * 2
    assert [eventfold.load(device=device).running.precision for device in (None, "cpu")] == ["float32", "int8"]
