"""A loopback relay to the real OpenSearch. It passes for Elasticsearch 8, and plants faults."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        shim = self.server
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        shim.authorizations.append(self.headers.get("authorization"))
        media = self.headers.get("content-type", "")
        if "compatible-with=9" in media + self.headers.get("accept", ""):
            status, reply = 400, {"error": {"reason": "Accept version must be either 8 or 7"}}
        elif shim.is_serverless and (named := re.search(rb"number_of_(shards|replicas)", body)):
            reason = f"Settings [index.{named[0].decode()}] are not available in serverless mode"
            status, reply = 400, {"error": {"type": "illegal_argument_exception", "reason": reason}}
        else:
            plain = "application/x-ndjson" if "ndjson" in media else "application/json"
            answer = requests.request(
                self.command, shim.upstream + self.path, data=body, headers={"content-type": plain}
            )
            status, reply = answer.status_code, answer.json()
            for index in reply.values() if shim.is_serverless else ():
                if isinstance(index, dict) and "settings" in index:
                    index["settings"] = {}
        status, reply = shim.fault(self.path, reply) or (status, reply)
        content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header(
            "content-type", "text/html" if isinstance(reply, str) else "application/json"
        )
        self.send_header("content-length", str(len(content)))
        self.send_header("x-elastic-product", "Elasticsearch")
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = relay

    def log_message(self, *_):
        pass


@contextmanager
def relaying(upstream):
    """Set `fault(path, reply)` to edit a reply in place, or to return another status and body."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Relay) as shim:
        shim.upstream, shim.url = upstream, f"http://127.0.0.1:{shim.server_port}"
        shim.authorizations, shim.fault = [], lambda path, reply: None
        shim.is_serverless = False
        threading.Thread(target=shim.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield shim
        finally:
            shim.shutdown()
