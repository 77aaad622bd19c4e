"""The process that loads something for `doctor`, and prints what it found as JSON."""

import json
import os
import sys
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec


def prolog() -> object:
    from pyswip import Prolog

    return next(Prolog.query("current_prolog_flag(version, Version)"))["Version"]


def device() -> object:
    from factmorph.harness.hf.hardware import choose_hardware

    hardware = choose_hardware(None, None)
    return f"{hardware.device}, in {hardware.dtype}"


def plugins() -> object:
    return [
        {"kind": kind, "name": x.name, "package": x.dist and x.dist.name, "error": _fault(x)}
        for kind in ("model", "detector", "retriever")
        for x in entry_points(group=f"factmorph.{kind}s")
    ]


def _fault(plugin: EntryPoint) -> str | None:
    try:
        if plugin.dist and plugin.dist.name == "factmorph":  # Loading them all would take seconds.
            return None if find_spec(plugin.module) else f"There is no module {plugin.module}."
        plugin.load()
    except (Exception, SystemExit) as error:
        return f"{type(error).__name__}: {error}"
    return None


def main() -> None:
    trial = {"prolog": prolog, "device": device, "plugins": plugins}[sys.argv[1]]
    # What is loaded may print, even from C.
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)
        json.dump(trial(), answer)


if __name__ == "__main__":
    main()
