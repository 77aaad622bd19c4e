"""A loopback server that sends each reply in small chunks, which split lines and characters."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SSE = {"Content-Type": "text/event-stream; charset=utf-8"}
LINES = {"Content-Type": "application/x-ndjson"}


@dataclass
class Streamed:
    """`ending` is "clean", "drop" (the connection closes mid-body) or "never"."""

    text: str
    headers: dict
    ending: str = "clean"


def sse(*events, ending="clean"):
    """An event is its data, or a pair of a name and its data. A string is sent as it is."""
    text = ""
    for event in events:
        name, data = event if isinstance(event, tuple) else ("", event)
        data = data if isinstance(data, str | None) else json.dumps(data, ensure_ascii=False)
        text += f"event: {name}\n" * bool(name) + f"data: {data}\n" * (data is not None) + "\n"
    return Streamed(text, SSE, ending)


def lines(*values, headers=LINES, ending="clean"):
    return Streamed(
        "".join(json.dumps(x, ensure_ascii=False) + "\n" for x in values), headers, ending
    )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        sent = self.server.respond(body)
        self.send_response(200)
        for name, value in {**sent.headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()
        content = sent.text.encode(errors="backslashreplace")
        for start in range(0, len(content), 2):
            self._chunk(content[start : start + 2])
        while sent.ending == "never" and not self.server.stopping.wait(0.02):
            self._chunk(b": keep-alive\n\n")
        if sent.ending == "clean":
            self._chunk(b"")
        self.close_connection = sent.ending != "clean"

    def _chunk(self, content):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(content), content))

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""


@contextmanager
def streaming_server():
    """Set its `respond` to a function from a request's body to a `Streamed`."""
    with _Server(("127.0.0.1", 0), _Handler) as http:
        http.bodies, http.stopping = [], threading.Event()
        http.url = f"http://127.0.0.1:{http.server_port}"
        threading.Thread(target=http.serve_forever, args=(0.005,), daemon=True).start()
        yield http
        http.stopping.set()
        http.shutdown()
