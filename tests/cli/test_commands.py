import json
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from support import COMMAND, command

import eventfold
from eventfold.cli.run import SAMPLE

SMALL = ("--model", "news-small")
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    assert "demo" in done.stdout
    assert "numpy" not in done.stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (None, None, "holds no documents"),
        ("a.csv", "words\nx\n", "--text-field"),
        ("a.jsonl", '{"text": ', "a.jsonl, line 1: not valid JSON"),
    ],
)
def test_input_with_nothing_to_read_gives_one_message_and_no_output(tmp_path, name, content, message):
    (tmp_path / "in").mkdir()
    if name:
        (tmp_path / "in" / name).write_text(content)
    done = command("run", tmp_path / "in", "-o", tmp_path / "out")
    assert (done.returncode, done.err.count("\n"), (tmp_path / "out").exists()) == (1, 1, False)
    assert message in done.err


@pytest.mark.parametrize("arguments", [("export", "x.csv"), ("remove", "x"), ("serve",)])
def test_a_folder_without_a_store_is_named(tmp_path, arguments):
    assert "holds no eventfold store" in command(arguments[0], tmp_path, *arguments[1:]).err


@pytest.mark.model
def test_the_demo_then_export_explain_and_remove_under_an_ascii_locale(tmp_path, sample_table):
    out = tmp_path / "out"
    done = command("demo", "-o", out, env=ASCII_LOCALE | {"PYTHONHASHSEED": "1"})
    assert (done.returncode, "Mwanza" in done.out) == (0, True)
    assert [
        json.loads(line) for line in (out / "events.jsonl").read_text("utf-8").splitlines()
    ] == sample_table.to_dicts()
    assert all("澄岳汽车" in (out / name).read_text("utf-8") for name in ("events.csv", "documents.csv", "report.html"))
    command("export", out, tmp_path / "x.geojson", "--type", "fire", env=ASCII_LOCALE)
    first, second = (feature["id"] for feature in json.loads((tmp_path / "x.geojson").read_bytes())["features"])
    done = command("export", out, tmp_path / "x.jsonl", "--type", "Fire,arrest", "--type", "protest")
    wanted = [event.to_dict() for event in sample_table if event.type in ("fire", "arrest", "protest")]
    assert list(map(json.loads, (tmp_path / "x.jsonl").read_bytes().splitlines())) == wanted
    assert f"Wrote {len(wanted)} event" in done.err
    assert "Give one of: accident" in command("export", out, tmp_path / "y.csv", "--type", "shooting").err
    assert not (tmp_path / "y.csv").exists()
    assert "too far apart" in command("explain", out, first, second).out
    assert "Joined" in command("explain", out, "invented-layoff-1:0", "invented-layoff-2:20", env=ASCII_LOCALE).out
    assert command("remove", out, "invented-layoff-1", "invented-layoff-2", env=ASCII_LOCALE).returncode == 0
    assert "澄岳" not in (out / "report.html").read_text("utf-8")


@pytest.mark.model
def test_order_workers_and_hash_seed_change_no_byte(tmp_path):
    lines = SAMPLE.read_bytes().splitlines(keepends=True)
    for seed in (1, 2):
        random.Random(seed).shuffle(lines)
        command(
            "run",
            "-",
            "-o",
            tmp_path / str(seed),
            *SMALL,
            "--workers",
            seed,
            stdin=b"".join(lines),
            env={"PYTHONHASHSEED": str(seed)},
        )
    for name in ("events.jsonl", "events.csv", "documents.csv", "report.html"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


@pytest.mark.model
def test_extract_finishes_the_rest_in_order_and_exits_with_1():
    done = command(
        "extract", "-", *SMALL, stdin='{"text": "警方逮捕了王立新。"}\n{oops\n{"text": ""}\n'.encode(), env=ASCII_LOCALE
    )
    assert [len(json.loads(line)["events"]) for line in done.out.splitlines()] == [1, 0]
    assert (done.returncode, "standard input, line 2" in done.err) == (1, True)


@pytest.mark.model
def test_a_later_run_keeps_the_model_of_the_last(tmp_path):
    command("run", "-", "-o", tmp_path, *SMALL, stdin=b"Police arrested Ivo Brandt.")
    command("run", "-", "-o", tmp_path, stdin=b"Ada Keller resigned.")
    workspace = eventfold.open(tmp_path)
    assert (workspace.pipeline.pack.manifest.name, len(workspace)) == ("news-small", 2)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Enough text that a run saves its work several times, and the table of an unbroken run over it."""
    folder = tmp_path_factory.mktemp("corpus")
    articles = [json.loads(line) for line in SAMPLE.read_bytes().splitlines()]
    records = [a | {"id": f"{a['id']}-{n}", "text": f"{a['text']} Edition {n}."} for n in range(22) for a in articles]
    (folder / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    assert command("run", folder / "in.jsonl", "-o", folder / "out", *SMALL).returncode == 0
    return folder / "in.jsonl", (folder / "out/events.jsonl").read_bytes()


def documents_read(out):
    try:
        with closing(sqlite3.connect(f"{(out / 'eventfold.db').as_uri()}?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(mentions) FROM documents").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


@pytest.mark.model
@pytest.mark.parametrize(
    ("stop", "status", "message"), [(signal.SIGKILL, -9, ""), (signal.SIGINT, 130, "Run the same command again")]
)
def test_a_stopped_run_resumes_to_the_same_table(tmp_path, corpus, stop, status, message):
    arguments = ["run", corpus[0], "-o", tmp_path, *SMALL]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as running:
        while not documents_read(tmp_path):
            assert running.poll() is None
            time.sleep(0.02)
        running.send_signal(signal.SIGSTOP)
        running.send_signal(stop)
        running.send_signal(signal.SIGCONT)
        log = running.stderr.read()
    assert (running.returncode, message in log, "Traceback" in log) == (status, True, False)
    assert command(*arguments).returncode == 0
    assert (tmp_path / "events.jsonl").read_bytes() == corpus[1]


@pytest.mark.model
def test_a_run_that_runs_out_of_room_says_so_and_resumes(tmp_path, corpus):
    arguments = ["run", corpus[0], "-o", tmp_path, *SMALL]
    done = command(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000)))
    assert (done.returncode, "space" in done.err) == (1, True)
    assert command(*arguments).returncode == 0
    assert (tmp_path / "events.jsonl").read_bytes() == corpus[1]


@pytest.mark.skipif(sys.platform != "linux", reason="/sys is a folder that not even root can write to")
def test_a_folder_that_cannot_be_written():
    assert "cannot write to /sys/out" in command("run", "-", "-o", "/sys/out", stdin=b"text").err
