import numpy as np
import pytest
from farm import make_backbone
from support import annotated

from eventfold.extract.windows import Tokenizer, Window
from eventfold.pack import HubModel, Manifest
from eventfold.schema import parse_schema
from eventfold.training.batches import Batcher, passages

IDLE, REAPED = "Ada likes rye.\n", "[grower:Bo] [!harvest:reaped] [crop:oats].|\n"
SCHEMA = parse_schema(b"types: {harvest: {roles: [grower, crop]}}", "schema")


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    return Tokenizer(make_backbone(tmp_path_factory.mktemp("bert")) / "tokenizer.json")


def read(document, tokenizer, seed, skim=True):
    manifest = Manifest(name="farm", backbone=HubModel(""), tokenizer=HubModel(""), types=["harvest"])
    batcher = Batcher([document], manifest, SCHEMA, tokenizer, np.zeros((40, 4), np.float32), skim=skim)
    return [example for batch in batcher.epoch(seed, 700, skip_empty=False) for example in batch]


def judged(examples):
    return sum(example.core[1] - example.core[0] for example in examples)


def test_passages_are_runs_of_sentences_with_the_events_of_the_core(tokenizer):
    document = annotated(REAPED + IDLE + REAPED * 2 + IDLE * 2 + REAPED + IDLE)
    tokens, events = tokenizer(document.text), document.events
    assert passages(tokens, Window(0, 32, 4, 32), events) == [Window(8, 16, 8, 16), Window(24, 28, 24, 28)]
    events[-1].args.append(events[2].args[0])
    assert passages(tokens, Window(10, 32, 20, 32), events) == [Window(12, 28, 20, 28)]


def test_skimming_reads_every_event_once_and_a_changing_part_of_the_idle_text(tokenizer):
    document = annotated((IDLE * 20 + REAPED) * 60)
    epochs = [read(document, tokenizer, seed) for seed in "ab"]
    for examples in epochs:
        targets = [(example.ids, target) for example in examples for target in example.targets]
        assert sorted(target.mention.trigger for _, target in targets) == [m.trigger for m in document.events]
        for ids, target in targets:
            found = [ids[at] for at in (target.trigger.first, *(start for _, start, _ in target.arguments))]
            assert found == tokenizer.ids("reaped Bo oats")
        assert 0.1 < judged(examples) / len(tokenizer(document.text).ids) < 0.6
    assert sorted(len(e.ids) for e in epochs[0]) != sorted(len(e.ids) for e in epochs[1])


def test_without_skimming_every_token_is_judged_once(tokenizer):
    document = annotated((IDLE * 20 + REAPED) * 10)
    assert judged(read(document, tokenizer, "a", skim=False)) == 840


def test_a_short_text_is_never_skimmed(tokenizer):
    for text in (IDLE * 3, IDLE * 2 + REAPED):
        assert all([e.core for e in read(annotated(text), tokenizer, seed)] == [(1, 13)] for seed in "abcd")
