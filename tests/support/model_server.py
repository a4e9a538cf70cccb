"""A server on this machine that stands in for a model's."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-a-secret-of-the-users"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        status, reply = self.server.answer(request)
        choice = reply if isinstance(reply, dict) else {"message": {"role": "assistant", "content": reply}}
        body = {"choices": [choice], "usage": choice.get("usage")} if status == 200 else {"error": reply}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        """A client that has gone is no fault."""


@contextmanager
def serving():
    with Server(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer = [], lambda request: (200, "**Smite**")
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(monkeypatch):
    with serving() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr("questgym.agents.text.server.FIRST_WAIT", 0)
        yield server
