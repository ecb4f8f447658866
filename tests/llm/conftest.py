import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Endpoint(ThreadingHTTPServer):
    """A chat API on loopback. `answer` maps a request's text to JSON, or to a `(status, headers, body)` of its own."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.requests, self.answer = f"http://127.0.0.1:{self.server_port}/v1", [], None

    @staticmethod
    def reply(content, finish="stop", **message):
        choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
        return 200, {}, {"choices": [choice]}

    def handle_error(self, *_):
        """A client that timed out has closed its end."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"headers": self.headers, "at": time.monotonic()})
        answer = self.server.answer(request["messages"][-1]["content"])
        status, headers, body = answer if isinstance(answer, tuple) else Endpoint.reply(json.dumps(answer))
        self.send_response(status)
        for header in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch, tmp_path):
    from eventfold.llm import client

    for name in ("EVENTFOLD_LLM_URL", "EVENTFOLD_LLM_KEY"):
        monkeypatch.delenv(name, raising=False)
    cached = client.cached

    def in_own_folder(name, build):
        return cached(str(tmp_path / "answers" / name), build)

    monkeypatch.setattr(client, "cached", in_own_folder)
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
