"""What the benchmarks of `factmorph run` share: suites of any size, and measuring a process."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from functools import cache
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import factmorph
from factmorph.generators import starter_suite
from factmorph.suites import read_suite

FACTMORPH = (sys.executable, "-m", "factmorph")


class Measure(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def write_enlarged(size: int, path: Path) -> None:
    """The starter suite with its proofs, copied under new ids until there are `size` of them."""
    cases = [
        case.model_dump(mode="json", exclude_none=True) for case in read_suite(starter_suite())
    ]
    copies = (
        case
        | {name: f"{case[name]}-{copy}" for name in ("qid", "family")}
        | {"question": f"({copy}) {case['question']}"}
        for copy in count()
        for case in cases
    )
    with path.open("w") as file:
        file.writelines(json.dumps(case) + "\n" for case in islice(copies, size))


@cache
def _compile_package() -> None:
    """As pip did for the other side. PYTHONDONTWRITEBYTECODE makes a clone compile anew."""
    compileall.compile_dir(Path(factmorph.__file__).parent, quiet=1)


def measure(*command: object, cwd: Path, env: Mapping[str, str] | None = None) -> Measure:
    """The whole process, from start to exit."""
    _compile_package()
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measure(seconds, usage.ru_utime + usage.ru_stime, peak / 1e6)
