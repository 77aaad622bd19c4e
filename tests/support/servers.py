"""Real Ollama and llama-server on free loopback ports, serving SmolLM2-135M as `smol`.

`.ci/services` installs the programs, then runs this module to convert the model for them.
"""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from tests.support import unavailable

SERVICES = Path(__file__).parents[2] / ".services"
OLLAMA = SERVICES / "ollama/bin/ollama"
LLAMA = SERVICES / "llama/bin"
GGUF = SERVICES / "smol-q8.gguf"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMOL_FILES = (
    "config.json",
    "generation_config.json",
    "model.safetensors",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
)
LLAMA_SLOTS = 4
LLAMA_CONTEXT = 512


@pytest.fixture(scope="session")
def ollama_url(tmp_path_factory):
    """The base URL for `ollama:smol`. Add /v1 for `openai:smol`."""
    _require_services()
    with _ollama(tmp_path_factory.mktemp("ollama")) as url:
        yield url


@pytest.fixture(scope="session")
def llama_server_url(tmp_path_factory):
    """The base URL for `openai:smol`."""
    _require_services()
    port = free_port()
    command = [
        *(LLAMA / "llama-server", "-m", GGUF, "--alias", "smol"),
        *("--host", "127.0.0.1", "--port", port, "--offline", "--no-ui"),
        *("-np", LLAMA_SLOTS, "-c", LLAMA_SLOTS * LLAMA_CONTEXT, "-t", 1),
    ]
    url = f"http://127.0.0.1:{port}"
    with _serving(command, f"{url}/health", tmp_path_factory.mktemp("llama") / "log"):
        yield f"{url}/v1"


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def _require_services():
    if not GGUF.exists():
        unavailable("needs Ollama and llama-server: run .ci/services")


def _ollama_environment(home, url):
    return {
        **os.environ,
        "HOME": str(home),
        "OLLAMA_HOST": url,
        "OLLAMA_MODELS": str(SERVICES / "ollama-models"),
        "OLLAMA_NO_CLOUD": "1",
    }


@contextmanager
def _ollama(home):
    url = f"http://127.0.0.1:{free_port()}"
    with _serving([OLLAMA, "serve"], url, home / "log", _ollama_environment(home, url)):
        yield url


@contextmanager
def _serving(command, health_url, log, env=None):
    with log.open("wb") as output:
        server = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=env)
    try:
        deadline = time.monotonic() + 120
        while not _answers(health_url):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.1)
        yield
    finally:
        server.terminate()
        try:
            server.wait(20)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


def _answers(url):
    try:
        return requests.get(url, timeout=5).ok
    except requests.RequestException:
        return False


def _convert_model():
    from huggingface_hub import hf_hub_download

    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        (home / "smol").mkdir()
        for name in SMOL_FILES:
            # A copy, because Ollama refuses the cache's symbolic links.
            shutil.copy(hf_hub_download(SMOL, name), home / "smol")
        (home / "Modelfile").write_text("FROM ./smol\nPARAMETER num_thread 1\n")
        with _ollama(home) as url:
            env = _ollama_environment(home, url)
            subprocess.run([OLLAMA, "create", "smol"], cwd=home, env=env, check=True)
            modelfile = requests.post(f"{url}/api/show", json={"model": "smol"}).json()["modelfile"]
        weights = next(line[5:] for line in modelfile.splitlines() if line.startswith("FROM "))
        # conda-forge's llama.cpp is several times as fast on 8-bit weights as on 16-bit ones.
        quantised = GGUF.with_suffix(".partial")
        subprocess.run(
            [LLAMA / "llama-quantize", weights, quantised, "Q8_0"], capture_output=True, check=True
        )
        quantised.replace(GGUF)


if __name__ == "__main__" and not GGUF.exists():
    _convert_model()
