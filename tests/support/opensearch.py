"""A real OpenSearch on free loopback ports. `.ci/services` installs it."""

import json
import os
import shutil
import stat
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import unavailable
from tests.support.servers import SERVICES, _serving, free_port

PREFIX = SERVICES / "opensearch"
_NOBODY = 65534


@pytest.fixture(scope="session")
def opensearch_url():
    """Mark its users with xdist_group("opensearch"), so that it starts once."""
    if not PREFIX.exists():
        unavailable("needs OpenSearch: run .ci/services")
    with running_opensearch() as url:
        yield url


@contextmanager
def running_opensearch():
    # pytest's own temporary folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="factmorph-opensearch-") as scratch:
        folder, port = Path(scratch), free_port()
        _configure(folder, port)
        prefix, as_user = _unprivileged(folder) if os.geteuid() == 0 else (PREFIX, [])
        env = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": scratch,
            # The optimising compiler costs a short-lived server more than it gives.
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        }
        url = f"http://127.0.0.1:{port}"
        command = [*as_user, prefix / "libexec/opensearch/bin/opensearch"]
        with _serving(
            command, f"{url}/_cluster/health?wait_for_status=yellow", folder / "log", env
        ):
            yield url


def _configure(folder, port):
    config = Path(shutil.copytree(PREFIX / "libexec/opensearch/config", folder / "config"))
    # This log would go into the installation.
    options = (config / "jvm.options").read_text().splitlines()
    (config / "jvm.options").write_text("\n".join(o for o in options if "gc.log" not in o))
    settings = {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_port(),
        "path.data": str(folder / "data"),
        "path.logs": str(folder / "logs"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }
    lines = (f"{name}: {json.dumps(value)}\n" for name, value in settings.items())
    (config / "opensearch.yml").write_text("".join(lines))


def _unprivileged(folder):
    """OpenSearch refuses root. Return where another user finds it, and how to become that user."""
    for path in (folder, *folder.rglob("*")):
        os.chown(path, _NOBODY, _NOBODY)
    is_open = all(parent.stat().st_mode & stat.S_IXOTH for parent in PREFIX.resolve().parents)
    prefix = PREFIX if is_open else shutil.copytree(PREFIX, folder / "prefix", symlinks=True)
    return prefix, ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"]
