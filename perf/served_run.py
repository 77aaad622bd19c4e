"""`factmorph run` against a server that takes 100 ms, beside a bare loop and Inspect AI.

python -m venv perf/.work/inspect && perf/.work/inspect/bin/pip install inspect-ai openai
python -m perf.served_run [--rounds 5] [--inspect perf/.work/inspect/bin/inspect]
"""

import argparse
import asyncio
import json
import re
import sys
import threading
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from perf.goals import Figure, conclude
from perf.processes import FACTMORPH, Measure, measure, write_enlarged

CONCURRENCY = 32
LATENCY = 0.1
TARGET = 1.05

BARE_LOOP = """
import json, sys, threading, requests
from concurrent.futures import ThreadPoolExecutor

local = threading.local()

def ask(line):
    if not hasattr(local, "session"):
        local.session = requests.Session()
    body = {"model": "m", "messages": [{"role": "user", "content": json.loads(line)["question"]}]}
    reply = local.session.post(sys.argv[1] + "/chat/completions", json=body).json()
    return reply["choices"][0]["message"]["content"]

with ThreadPoolExecutor(int(sys.argv[2])) as pool:
    replies = list(pool.map(ask, open("suite.jsonl")))
"""

INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import includes
from inspect_ai.solver import generate

@task
def suite():
    cases = json_dataset("suite.jsonl", FieldSpec(input="question", target="answer", id="qid"))
    return Task(dataset=cases, solver=generate(), scorer=includes())
"""

MESSAGE = {"role": "assistant", "content": "Yes, that is right."}
COMPLETION = json.dumps(
    {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "m",
        "choices": [{"index": 0, "message": MESSAGE, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 30, "completion_tokens": 6, "total_tokens": 36},
    }
).encode()
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"


class Server:
    """As light as a server can be, so that it takes no processor time from its client."""

    def __init__(self) -> None:
        self.calls = 0
        loop = asyncio.new_event_loop()
        listening = asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)
        port = loop.run_until_complete(listening).sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while length := re.search(rb"(?i)length: (\d+)", await reader.readuntil(b"\r\n\r\n")):
                await reader.readexactly(int(length[1]))
                await asyncio.sleep(LATENCY)
                self.calls += 1
                writer.write(HEAD % len(COMPLETION) + COMPLETION)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


def commands(url: str, inspect: Path | None) -> dict[str, tuple[object, ...]]:
    run = ("run", "suite.jsonl", "--model", "openai:m", "--base-url", url, "-o", "run", "--fresh")
    found: dict[str, tuple[object, ...]] = {
        "bare requests loop": (sys.executable, "-c", BARE_LOOP, url, CONCURRENCY),
        "factmorph run": (*FACTMORPH, *run, "--concurrency", CONCURRENCY),
    }
    if inspect:
        model = ("--model", "openai-api/local/m", "--max-connections", CONCURRENCY)
        found["Inspect AI"] = (inspect.absolute(), "eval", "task.py", *model, "--display", "none")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--inspect", type=Path, help="the inspect command of another environment")
    parser.add_argument("--cases", type=int, default=2000)
    arguments = parser.parse_args()
    cases = arguments.cases

    server = Server()
    sides = commands(server.url, arguments.inspect)
    keys = {"LOCAL_API_KEY": "none", "LOCAL_BASE_URL": server.url, "OPENAI_API_KEY": ""}
    measures: dict[str, list[Measure]] = {name: [] for name in sides}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_enlarged(cases, folder / "suite.jsonl")
        (folder / "task.py").write_text(INSPECT_TASK)
        for _ in range(arguments.rounds):
            for name, command in sides.items():
                server.calls = 0
                measures[name].append(measure(*command, cwd=folder, env=keys))
                if server.calls != cases:
                    sys.exit(f"{name} made {server.calls} calls, not {cases}.")

    medians = {name: median(one.seconds for one in taken) for name, taken in measures.items()}
    ratios = {name: seconds / medians["bare requests loop"] for name, seconds in medians.items()}
    print(f"{cases:,} cases, {LATENCY * 1000:.0f} ms a call, {CONCURRENCY} at once")
    for name, taken in measures.items():
        print(
            f"{name:20} {medians[name]:6.2f} s ({min(taken).seconds:.2f} to "
            f"{max(taken).seconds:.2f})  {ratios[name]:5.2f} x  "
            f"CPU {median(one.cpu_seconds for one in taken):5.2f} s"
        )
    goals = {"factmorph run": TARGET}
    conclude(*(Figure(f"{x} / bare loop", ratios[x], goals.get(x)) for x in list(sides)[1:]))


if __name__ == "__main__":
    main()
