import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from support import command

pytestmark = pytest.mark.model
TOKEN = "correct-horse-battery"


@pytest.fixture
def api(url):
    with httpx.Client(base_url=f"{url}/api/", trust_env=False, timeout=300) as client:
        yield client


def test_pages_cover_the_table_once(api):
    whole = api.get("events").json()
    pages = [api.get("events", params={"limit": 4, "offset": n}).json() for n in range(0, whole["total"] + 4, 4)]
    assert [event for page in pages for event in page["events"]] == whole["events"]
    assert {page["total"] for page in pages} == {len(whole["events"])}


def test_extract_stores_nothing_and_names_what_it_could_not_read(api):
    found = api.post("extract", json={"documents": [{"text": "Police arrested Ivo Brandt.", "date": "soon"}]}).json()
    assert found["documents"][0]["events"][0]["trigger"] == [7, 15]
    assert "not a date" in found["unreadable"][0]["reason"]
    assert api.get("overview").json()["documents"] == 21


def test_two_uploads_with_one_name_are_two_documents_and_one_can_be_removed(api):
    for town in ("Graz", "Quito"):
        assert (
            api.post("files", params={"name": "a.txt"}, content=f"A fire gutted a school in {town}.").json()["new"] == 1
        )
    assert api.delete("documents", params={"id": "a.txt"}).status_code == 204
    assert [event["place"]["name"] for event in api.get("events", params={"search": "school"}).json()["events"]] == [
        "Quito"
    ]


def test_other_sites_pages_and_large_requests_are_refused(api, url):
    assert api.get("events", headers={"Origin": url}).status_code == 200
    for headers in (
        {"Host": "news.example"},
        {"Origin": "http://news.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert api.get("events", headers=headers).status_code == 403
    block = b" " * (1 << 20)
    for path in ("documents", "files?name=a.txt"):
        assert api.post(path, content=block * 65).status_code == 413
        assert api.post(path, content=(block for _ in range(65))).status_code == 413


def test_a_token_guards_the_api(serve):
    with serve("--token", TOKEN) as url, httpx.Client(base_url=url, trust_env=False) as client:
        statuses = [
            client.get("/api/events", headers={"Authorization": f"Bearer {token}"}).status_code
            for token in ("guess", TOKEN)
        ]
        assert (client.get("/api/export/csv").status_code, *statuses) == (401, 401, 200)


def test_an_open_address_needs_a_token(folder):
    done = command("serve", folder, "--host", "0.0.0.0")  # It is refused before anything listens.
    assert done.returncode == 1
    assert "needs a token" in done.err


def test_twenty_clients_lose_no_write(serve, folder):
    with serve() as url, httpx.Client(base_url=f"{url}/api/", trust_env=False, timeout=300) as api:
        ids = [event["id"] for event in api.get("events").json()["events"]]

        def work(n):
            added = api.post(
                "documents", json={"documents": [{"id": f"new-{n}", "text": f"Notice {n}: the garden is calm."}]}
            )
            accepted = api.post("corrections", json={"action": "accept", "event": ids[n % len(ids)]})
            return added.status_code, accepted.status_code, api.get("events").status_code

        with ThreadPoolExecutor(20) as pool:
            assert list(pool.map(work, range(20))) == [(200, 200, 200)] * 20
        overview = api.get("overview").json()
        assert (overview["documents"], overview["unreviewed"], len(api.get("corrections").json())) == (41, 0, 20)
    assert (folder / "documents.csv").read_text("utf-8").count(
        "new-"
    ) >= 20  # The files are brought up to date on exit.


def test_reads_and_corrections_are_answered_while_a_long_text_is_read(api):
    with ThreadPoolExecutor(1) as pool:
        adding = pool.submit(
            api.post, "documents", json={"documents": [{"text": "The orchard was quiet all day. " * 2000}]}
        )
        while api.get("overview").json()["documents"] == 21:
            assert not adding.done()
        event = api.get("events").json()["events"][0]
        assert api.post("corrections", json={"action": "accept", "event": event["id"]}).status_code == 200
        assert not adding.done()
        assert adding.result().json()["new"] == 1
    assert api.get(f"events/{event['id']}").json()["review"] == "accepted"


def test_schemathesis(url, api, tmp_path):
    first, second = (event["id"] for event in api.get("events", params={"limit": 2}).json()["events"])
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.id" = "{first}"\n"path.other" = "{second}"\n')
    options = [
        "--checks",
        "all",
        "--max-examples",
        "12",
        "--seed",
        "1",
        "--phases",
        "coverage,fuzzing,stateful",
        "--request-timeout",
        "60",
    ]
    program = Path(sys.executable).with_name("schemathesis")
    done = subprocess.run(
        [program, "run", f"{url}/openapi.json", *options], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout[-6000:]
