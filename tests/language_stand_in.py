"""An OpenAI-compatible endpoint on loopback that says what it is told to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass(frozen=True)
class Raw:
    """A whole HTTP response. With no status, the request is never answered."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)
    blanks: int = 0
    """Sent before the body, twenty a second."""


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return Raw(200, {"choices": [choice]})


class StandIn(ThreadingHTTPServer):
    """Gives its `replies` in turn, and then the last one for ever."""

    def __init__(self):
        pytest.importorskip("openai")  # Without that extra, hwm cannot ask it.
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.models, self.requests, self.keys = [], ["tiny"], [], []
        self.headers = []
        """Of every request, the listing of models included, with their names in lower case."""
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def heard(self, request=-1, message=-1):
        return self.requests[request]["messages"][message]["content"]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(Raw(200, {"data": [{"id": name} for name in self.server.models]}))

    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.keys.append(self.headers["Authorization"])
        reply = server.replies.pop(0) if server.replies[1:] else server.replies[0]
        self._send(completion(reply) if isinstance(reply, str) else reply)

    def _send(self, reply):
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        if reply.status is None:
            self.server.closing.wait()
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        usual = {
            "Content-Type": "application/json",
            "Content-Length": len(body) + reply.blanks,
            "retry-after-ms": 1,
        }
        for name, value in (usual | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(OSError):  # The client has given up.
            for _ in range(reply.blanks):
                self.wfile.write(b" ")
                self.server.closing.wait(0.05)
            self.wfile.write(body)

    def log_message(self, *_):
        pass
