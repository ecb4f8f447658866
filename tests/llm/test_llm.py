import subprocess
import sys
import time

import pytest
import torch
import transformers
from farm import make_backbone
from support import annotated, command

import eventfold
from eventfold import InputError, ModelError, Workspace
from eventfold.errors import PartlyReadError
from eventfold.llm import client
from eventfold.llm.baselines import collection_suite, five_shot_suite
from eventfold.llm.client import Client
from eventfold.schema import parse_schema
from eventfold.training.job import Recipe
from eventfold.training.llm import tune

TEXT = "Ada reaped rye in Graz. Later Bo reaped oats."
YAML = "types: {harvest: {description: a crop is brought in, roles: [grower, crop, place]}}"
SCHEMA, KEY = parse_schema(YAML.encode(), "x"), "key-of-this-test"


def values(**roles):
    return [{"role": role, "text": text} for role, text in roles.items()]


def harvest(trigger="reaped", **roles):
    return {"type": "harvest", "trigger": trigger, "happened": True, "arguments": values(**roles)}


ANSWER = {
    "events": [harvest(grower="Bo", crop="oats"), harvest(grower="ada", crop="wheat", place="Graz"), harvest("sold")]
}


@pytest.fixture
def pipeline(endpoint, tmp_path):
    (tmp_path / "farm.yaml").write_text(YAML)
    return lambda: eventfold.load(llm="small", llm_url=endpoint.url, schema=tmp_path / "farm.yaml")


def in_turn(*answers):
    left = list(answers)
    return lambda _: left.pop(0)


def test_values_are_cited_and_those_not_in_the_text_are_dropped_and_counted(endpoint, pipeline, capsys):
    endpoint.answer = lambda _: ANSWER
    (found,) = pipeline().extract([TEXT])
    assert [(m.trigger, [TEXT[slice(*a.span)] for a in m.args]) for m in found.events] == [
        ((4, 10), ["Ada", "Graz"]), ((33, 39), ["Bo", "oats"]),
    ]  # fmt: skip
    assert "Dropped 2 of the LLM's 8 values" in capsys.readouterr().err
    (request,) = endpoint.requests
    shape = request["response_format"]["json_schema"]
    assert shape["strict"] and shape["schema"]["properties"]["events"]["items"]["properties"]["type"]["enum"] == [
        "harvest"
    ]
    assert "a crop is brought in" in request["messages"][0]["content"]


def test_an_answer_is_asked_for_once_and_the_key_is_written_nowhere(endpoint, pipeline, tmp_path, monkeypatch):
    endpoint.answer = lambda _: ANSWER
    monkeypatch.setenv("EVENTFOLD_LLM_KEY", KEY)
    for name in "ab":
        Workspace(tmp_path / name, pipeline(), create=True).add([TEXT])
    assert [request["headers"]["Authorization"] for request in endpoint.requests] == [f"Bearer {KEY}"]
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"Graz" in written and KEY.encode() not in written and endpoint.url.encode() not in written
    with pytest.raises(InputError, match="no endpoint is named"):
        Workspace(tmp_path / "a").add(["More text."])


def test_another_services_credentials_are_not_sent(endpoint, pipeline, monkeypatch):
    endpoint.answer = lambda _: ANSWER
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, KEY)
    list(pipeline().extract([TEXT]))
    assert KEY not in str(endpoint.requests[0]["headers"])


@pytest.mark.parametrize("status", [400, 401, 404, 500])
def test_a_failure_names_the_endpoint_and_never_the_key(endpoint, pipeline, monkeypatch, status):
    monkeypatch.setenv("EVENTFOLD_LLM_KEY", KEY)
    endpoint.answer = lambda _: (status, {"retry-after-ms": "1"}, {"error": {"message": f"no: {KEY}"}})
    with pytest.raises(ModelError, match=endpoint.url) as caught:
        list(pipeline().extract([TEXT]))
    assert KEY not in str(caught.value) and caught.value.__context__ is None
    assert len(endpoint.requests) == (6 if status == 500 else 1)


@pytest.mark.parametrize("url", ["http://llm.invalid/v1", "https://me:pw@llm.invalid", "localhost:8080", "http://[::1"])
def test_an_address_that_would_leak_a_key_or_is_none_is_refused_before_any_request(monkeypatch, url):
    monkeypatch.setenv("EVENTFOLD_LLM_KEY", KEY)
    with pytest.raises(InputError):
        Client("small", url)


def test_a_rate_limit_a_time_out_an_empty_reply_and_a_refused_temperature_are_overcome(endpoint, pipeline, monkeypatch):
    monkeypatch.setattr(client, "_TIMEOUT_SECONDS", 2)
    answers = [
        (429, {"Retry-After": "1"}, {}), "slow", (400, {}, {"error": {"param": "temperature"}}), endpoint.reply(""),
        ANSWER,
    ]  # fmt: skip
    endpoint.answer = lambda _: time.sleep(3) if (answer := answers.pop(0)) == "slow" else answer
    assert len(next(pipeline().extract([TEXT])).events) == 2
    assert endpoint.requests[1]["at"] - endpoint.requests[0]["at"] >= 1
    assert ["temperature" in request for request in endpoint.requests] == [True, True, True, False, False]


def test_a_service_that_refuses_bounds_and_changes_the_case_of_choices_still_works(endpoint, pipeline):
    refusal = 400, {}, {"error": {"message": "maxItems is not permitted"}}
    endpoint.answer = in_turn(refusal, {"events": [harvest(Grower="Bo") | {"type": "Harvest"}]})
    ((mention,),) = (found.events for found in pipeline().extract([TEXT]))
    assert (mention.type, mention.args[0].role) == ("harvest", "grower")
    assert ["maxLength" in str(request["response_format"]) for request in endpoint.requests] == [True, False]


def test_a_text_whose_reply_is_cut_off_is_asked_about_in_halves(endpoint, pipeline):
    endpoint.answer = in_turn(endpoint.reply('{"eve', "length"), {"events": []}, {"events": [harvest(grower="Bo")]})
    (found,) = pipeline().extract([TEXT])
    assert [request["messages"][1]["content"] for request in endpoint.requests[1:]] == [TEXT[:23], TEXT[24:]]
    assert [mention.trigger for mention in found.events] == [(33, 39)]


def test_a_refused_document_is_reported_the_rest_are_kept_and_the_next_run_tries_again(endpoint, pipeline, tmp_path):
    documents = [{"id": "a", "text": "Cy reaped flax."}, {"id": "b", "text": TEXT}]
    endpoint.answer = lambda text: ANSWER if text == TEXT else endpoint.reply(None, refusal="no")
    with pytest.raises(PartlyReadError, match="a: the model refused"):
        pipeline().run(documents)
    store = Workspace(tmp_path / "out", pipeline(), create=True)
    assert [problem.where for problem in store.add(documents).unreadable] == ["a"]
    assert (store.count(document="a"), bool(store.count(document="b"))) == (0, True)
    endpoint.answer = lambda _: {"events": [harvest(grower="Cy")]}
    assert store.add(documents).unreadable == [] and store.count(document="a") == 1


def test_the_five_shot_baseline_shows_five_examples_and_is_scored_by_exact_spans(endpoint):
    train = [annotated(f"[grower:Di] [!harvest:cut] [crop:flax] {n}") for n in range(9)]
    endpoint.answer = lambda _: {"arguments": values(grower="Ada", crop="the rye")}
    scores = five_shot_suite(
        Client("m", endpoint.url), train, [annotated("[grower:Ada] [!harvest:reaped] [crop:rye].")]
    )
    assert (scores["Arg-C"], scores["dropped, of 2 values"]) == ((1, 0.5), 0.5)
    instruction, target = (message["content"] for message in endpoint.requests[0]["messages"])
    assert instruction.count('{"role":"grower","text":"Di"}') == 5 and 'Trigger: "reaped"' in target


def stories(count):
    texts = ["[grower:Ada Bo] [!harvest:reaped] [crop:rye] .", "Today [crop:rye] was [!harvest:cut] ."]
    found = [annotated(text, f"{n} {text}", story=str(n)) for n in range(count) for text in texts]
    for document in found:
        document.events[0].cluster = document.document.get("story")
    return found


def test_the_lenient_score_takes_a_part_of_a_gold_value_and_the_strict_one_does_not(endpoint):
    endpoint.answer = lambda _: harvest(grower="Ada", crop="rye", place="Today")
    scores = collection_suite(Client("m", endpoint.url), SCHEMA, stories(1), "story")
    assert (scores["type"], scores["strict"], scores["lenient"]) == (1, (1 / 3, 1 / 2), (2 / 3, 1))


def test_tuning_writes_a_plain_model_that_gives_the_merged_event(tmp_path):
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(make_backbone(tmp_path / "bert") / "tokenizer.json"), eos_token="[SEP]"
    )
    tokenizer.chat_template = "{{ messages[1].content }} [CLS]"
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), initializer_range=0.2, **sizes)
    for part in (tokenizer, transformers.LlamaForCausalLM(config)):
        part.save_pretrained(tmp_path / "base")
    tune(stories(8), tmp_path / "tuned", None, SCHEMA, Recipe(backbone=str(tmp_path / "base"), epochs=40, rate=0.01))
    model, report = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "tuned", output_loading_info=True)
    assert not report["missing_keys"] and not report["unexpected_keys"]
    prompt = "Document 1: Ada Bo reaped rye .\nDocument 2: Today rye was cut . [CLS]"
    ids = torch.tensor([tokenizer.encode(prompt, add_special_tokens=False)])
    said = tokenizer.decode(model.generate(ids, max_new_tokens=60, eos_token_id=2)[0, ids.shape[1] :])
    assert said.replace("[UNK]", "").split() == ["harvest", "reaped", "grower", "Ada", "Bo", "crop", "rye", "[SEP]"]


def test_the_command_needs_an_endpoint_and_the_default_path_imports_no_optional_system(tmp_path):
    done = command("extract", "-", "--llm", "small", stdin=TEXT.encode(), env={"EVENTFOLD_LLM_URL": ""})
    assert done.returncode == 1 and "no endpoint is named" in done.err
    code = "import sys, eventfold.cli, eventfold.workspace; eventfold.load().run(['Bo died.']); print(*sys.modules)"
    modules = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    optional = {f"eventfold.{name}" for name in ("llm", "edag", "discourse", "sep2f", "harvest", "cluster")}
    assert "onnxruntime" in modules and not modules & (optional | {"torch", "openai", "ray", "mwxml"})
