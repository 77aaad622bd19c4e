"""What only starting it can show. It may be slow to load, or crash, so a child process does it."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from factmorph.api.doctor.packages import installed
from factmorph.errors import FactmorphError, install_command
from factmorph.records.checkups import Finding
from factmorph.rules.process import PrologProblem, start_prolog

OLDEST_PROLOG = 90000
PATIENCE = 120
_PROLOG_PACKAGES = {
    "apt-get": "sudo apt-get install swi-prolog-nox",
    "brew": "brew install swi-prolog",
    "dnf": "sudo dnf install pl",
    "pacman": "sudo pacman -S swi-prolog",
}
_PROLOG_DOWNLOAD = "Install 9.0 or newer from https://www.swi-prolog.org/download/stable"


class _Failed(FactmorphError):
    pass


def prolog() -> Finding:
    name = "SWI-Prolog"
    try:
        number = _in_a_child("prolog")
        version = f"{number // 10000}.{number // 100 % 100}.{number % 100}"
        if number < OLDEST_PROLOG:
            raise _Failed(f"{version} is too old.")
        with start_prolog() as engine:
            engine.ask("prepare")
    except (FactmorphError, PrologProblem) as error:
        if shutil.which("swipl"):
            return Finding(name=name, status="broken", detail=str(error), fix=_PROLOG_DOWNLOAD)
        commands = (command for tool, command in _PROLOG_PACKAGES.items() if shutil.which(tool))
        fix = next(commands, _PROLOG_DOWNLOAD)
        return Finding(name=name, status="absent", detail="Needed to derive cases.", fix=fix)
    return Finding(name=name, status="ok", detail=f"{version}, which loads the rules")


def device() -> Finding:
    name = "torch device"
    if not installed("torch"):
        return Finding(name=name, status="absent", detail="torch comes with the extra local.")
    try:
        return Finding(name=name, status="ok", detail=_in_a_child("device"))
    except _Failed as error:
        return Finding(name=name, status="broken", detail=str(error), fix=install_command("local"))


def plugins() -> list[Finding]:
    """A count of the sound ones, then each one that does not load."""
    try:
        tried = _in_a_child("plugins")
    except _Failed as error:
        return [Finding(name="plugins", status="broken", detail=str(error))]
    loaded = [each for each in tried if not each["error"]]
    counts = Counter(each["kind"] for each in loaded)
    detail = ", ".join(f"{count} {kind}s" for kind, count in counts.items())
    for each in loaded:
        if each["package"] != "factmorph":
            detail += f"; {each['kind']} {each['name']} is from {each['package']}"
    return [
        Finding(name="plugins", status="ok", detail=detail),
        *(
            Finding(
                name=f"{each['kind']} {each['name']}",
                status="broken",
                detail=f"It does not load. {each['error']}",
                fix=f"Install {each['package']} again, or remove it.",
            )
            for each in tried
            if each["error"]
        ),
    ]


def _in_a_child(trial: str) -> Any:
    # As a file, so that it does not import this package first.
    command = [sys.executable, "-P", str(Path(__file__).with_name("child.py")), trial]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PATIENCE,
        )
    except subprocess.TimeoutExpired:
        raise _Failed(f"Loading took over {PATIENCE} seconds.") from None
    if done.returncode or not done.stdout:
        last_words = done.stderr.strip().rpartition("\n")[2]
        raise _Failed(f"Loading ended with status {done.returncode}. {last_words}".strip())
    return json.loads(done.stdout)
