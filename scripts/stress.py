"""Checks that are too slow for CI: python scripts/stress.py kill|sizes

kill   SIGKILL a run at twenty random moments, the first five with an empty cache, and compare each rerun's table.
sizes  Time and memory of one document at two sizes, for prose and for text with no spaces or sentence ends.
"""

import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from eventfold.cli.run import SAMPLE

ARTICLES = [json.loads(line) for line in SAMPLE.read_bytes().splitlines()]


def start(source: Path, out: Path, cache: Path | None = None) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "eventfold", "run", source, "-o", out, "--model", "news-small"]
    environment = os.environ | ({"EVENTFOLD_CACHE": str(cache)} if cache else {})
    return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def finish(process: subprocess.Popen[bytes]) -> tuple[float, resource.struct_rusage]:
    started = time.monotonic()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{process.args} ended with status {status}")
    return time.monotonic() - started, usage


def kill(scratch: Path) -> None:
    records = [a | {"id": f"{a['id']}-{n}", "text": f"{a['text']} Edition {n}."} for n in range(12) for a in ARTICLES]
    (source := scratch / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    cache, pick = scratch / "cache", random.Random(0)
    lengths = [finish(start(source, scratch / name, cache))[0] for name in ("cold", "warm")]
    killed = attempt = 0
    while killed < 20:
        cold, out = killed < 5, scratch / str(attempt := attempt + 1)
        if cold:
            shutil.rmtree(cache)
        # The first three fall in the build of the model, which comes first and takes a quarter of a cold run.
        moment = pick.uniform(0.5, lengths[0] / 4 if killed < 3 else lengths[not cold])
        process = start(source, out, cache)
        time.sleep(moment)
        process.kill()
        killed += process.wait() < 0
        building = [path.name.split("-")[0][1:] for path in cache.glob(".*.partial")]
        finish(start(source, out, cache))
        for name in ("events.jsonl", "events.csv", "documents.csv", "report.html"):
            if (out / name).read_bytes() != (scratch / "warm" / name).read_bytes():
                sys.exit(f"{name} differs after a kill at {moment:.1f} s")
        print(
            f"kill {killed} at {moment:.1f} s{''.join(f', building the {name}' for name in building)}: the same files"
        )


def sizes(scratch: Path) -> None:
    pick = random.Random(0)
    kinds = {
        "prose": lambda size: "\n".join(pick.choice(ARTICLES)["text"] for _ in range(size // 100))[:size],
        "letters only": lambda size: "".join(pick.choices("etaoinshr", k=size)),
        "Han characters only": lambda size: "".join(pick.choices("山水田园风景天地人家", k=size // 3)),
    }
    for kind, make in kinds.items():
        for size in (100_000, 1_000_000):
            (source := scratch / "in.txt").write_text(make(size), encoding="utf-8")
            _, usage = finish(start(source, scratch / f"{kind}-{size}"))
            cpu = usage.ru_utime + usage.ru_stime
            print(
                f"{kind}, {source.stat().st_size:,} bytes: {cpu:.0f} s of CPU, {usage.ru_maxrss // 1024:,} MB",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"kill": kill, "sizes": sizes}[sys.argv[1]](Path(folder))
