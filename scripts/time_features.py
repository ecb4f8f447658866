"""Time each feature through Python, the command and HTTP: python scripts/time_features.py [MENTIONS...]

Each store holds that many generated one-sentence reports. Python and the server are timed once they are warm.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from eventfold import Workspace
from eventfold.bench.stores import generated_store, serving
from eventfold.bench.timing import command, seconds

TEXT = "Police arrested Ivo Brandt in Graz on 4 March 20{:02}."
#: For each feature, how to call it through each of the three.
Calls = dict[str, list[Callable[[], object] | None]]


def features(store: Workspace, request: Callable[..., bytes], scratch: Path) -> Calls:
    out, numbers, added = store.folder, count(), []
    first, second = store.events(limit=2, offset=len(store) // 2)

    def new() -> dict[str, str]:
        added.append(f"new-{(n := next(numbers))}")
        return {"id": added[-1], "text": TEXT.format(n)}

    def new_file() -> Path:
        (path := scratch / "new.jsonl").write_text(json.dumps(new()))
        return path

    def export(kind: str) -> list[Callable[[], object] | None]:
        path = scratch / f"table.{kind}"
        return [partial(store.export, path), partial(command, "export", out, path), partial(request, f"export/{kind}")]

    (scratch / "one.txt").write_text(text := TEXT.format(99))
    calls: Calls = {
        "extract one text": [
            lambda: list(store.pipeline.extract([text])),
            partial(command, "extract", scratch / "one.txt"),
            partial(request, "extract", {"documents": [{"text": text}]}),
        ],
        "search": [
            partial(store.events, search="ka arrest", limit=50),
            None,
            partial(request, "events?search=ka+arrest"),
        ],
        "explain": [
            partial(store.explain, first.mentions[0], second.mentions[0]),
            partial(command, "explain", out, first.id, second.id),
            partial(request, f"events/{first.id}/explain/{second.id}"),
        ],
        **{f"export .{kind}": export(kind) for kind in ("csv", "jsonl", "parquet", "xlsx", "geojson")},
        "correct": [
            partial(store.correct, "accept", first.id),
            None,
            partial(request, "corrections", {"action": "accept", "event": second.id}),
        ],
        "add one document": [
            lambda: store.add([new()]),
            lambda: command("run", new_file(), "-o", out),
            lambda: request("documents", {"documents": [new()]}),
        ],
        "remove one": [
            lambda: store.remove(added.pop()),
            lambda: command("remove", out, added.pop()),
            lambda: request(f"documents?id={added.pop()}", method="DELETE"),
        ],
    }
    for name in ("extract one text", "explain"):
        calls[name][0](), calls[name][2]()
    return calls


def main(sizes: list[int]) -> None:
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            store = generated_store(Path(folder, "out"), size)
            with serving(store) as request:
                print(f"{size:,} mentions, {len(store):,} events: seconds through Python, the command, HTTP")
                calls = features(store, request, Path(folder))
                # The server goes last, since it rewrites the output files a little after each change.
                times = [[row[n] and seconds(row[n]) for row in calls.values()] for n in range(3)]
                for name, *row in zip(calls, *times, strict=True):
                    print(f"{name:18}", *(f"{time:7.2f}" if time else "       " for time in row))


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [100, 50_000])
