"""Serving a page on the loopback, and making it anew when one of its files is saved."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Collection
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NoReturn

from hwm.errors import InputError
from hwm.records.viewer.page import page_of
from hwm.records.viewer.show import Show

HOST = "127.0.0.1"
_POLL = 0.3  # [s] between two looks at the files.


def serve(
    make: Callable[[], tuple[Show, Collection[Path]]], port: int, on_page: Callable[[str, Show], None]
) -> NoReturn:
    """Until it is interrupted. `make` gives a show and the files to watch, and `on_page` gets each show."""
    content: dict[str, bytes] = {}

    class Handler(BaseHTTPRequestHandler):
        """Answers with the page, or with its version."""

        def do_GET(self) -> None:
            # Another name for this address is a web site that has had it resolved so, in order to read the page.
            is_local = self.headers.get("Host", "").rsplit(":", 1)[0] in (HOST, "localhost")
            if not is_local or (body := content.get(self.path.partition("?")[0])) is None:
                self.send_error(HTTPStatus.NOT_FOUND if is_local else HTTPStatus.FORBIDDEN)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer((HOST, port), Handler)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} cannot be used: {error}.", hint="Give another --port, or 0 for any."
        ) from None
    listening = threading.Thread(target=server.serve_forever, daemon=True)
    with server:
        while True:
            begun = time.time_ns()
            show, files = make()
            stamps = _stamps(files)
            content |= {
                "/": page_of(show, str(begun)).encode(errors="replace"),
                "/version": str(begun).encode(),
            }
            if not listening.is_alive():
                listening.start()
            on_page(f"http://{HOST}:{server.server_port}/", show)
            # What was saved while the show was being made may not be in it.
            while _stamps(files) == stamps and not any(begun < stamp <= time.time_ns() for stamp in stamps):
                time.sleep(_POLL)


def _stamps(files: Collection[Path]) -> list[int]:
    """When each was last written, or 0 if it is not there."""
    stamps = []
    for file in files:
        stamps.append(0)
        with contextlib.suppress(OSError):
            stamps[-1] = file.stat().st_mtime_ns
    return stamps
