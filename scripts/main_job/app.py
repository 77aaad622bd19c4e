"""Models for the main job: two functions, and a server that speaks as OpenAI and Ollama do."""

import json
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

_LINES = Path("suite.jsonl").read_text(encoding="utf-8").splitlines()
CASES = sorted(map(json.loads, _LINES), key=lambda case: -len(case["question"]))


def knows(prompt: str) -> str:
    return next(case["answer"] for case in CASES if case["question"] in prompt)


def agrees(prompt: str) -> str:
    return "Yes."


class _Agreeing(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        asked = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        message = {"role": "assistant", "content": "Yes."}
        token = {"token": "Yes.", "logprob": -(zlib.crc32(asked) % 100) / 50}
        choice = {"message": message, "finish_reason": "stop", "logprobs": {"content": [token]}}
        replies = {
            "/v1/chat/completions": {"choices": [{"index": 0, **choice}]},
            "/api/tags": {"models": [{"model": "yes:latest"}]},
            "/api/show": {"model_info": {}},
            "/api/chat": {"message": message, "done": True, "done_reason": "stop"},
        }
        body = json.dumps(replies.get(self.path, {})).encode()
        self.send_response(200 if self.path in replies else 404)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), _Agreeing) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
