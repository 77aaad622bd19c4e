"""A suite's families as pytest parameters. Ids and order come from the file alone."""

import re
from typing import Any

import pytest

from factmorph.harness import columns_for
from factmorph.pytest_plugin.marker import settings_of
from factmorph.runs.selection import selecting
from factmorph.suites import read_log, read_suite


def family_parameters(test: pytest.Item) -> list[Any]:
    settings = settings_of(test)
    labels: dict[str, set[str]] = {}
    reading = settings.reading
    keyless = bool(settings.values.get("oracle") or settings.values.get("keyless"))
    wanted = columns_for(settings.values.get("model"))
    cases = (
        (case for case, _ in read_log(settings.suite, reading, keyless=keyless))
        if reading.column.get("reply")
        else read_suite(settings.suite, keyless=keyless, placeholders=wanted, reading=reading)
    )
    limit = settings.values.get("limit")
    with selecting(cases, source=str(settings.suite), limit=limit) as selection:
        for case in selection.cases():
            kinds = {"category": case.category, "reasoning": case.reasoning}
            labels.setdefault(case.family, set()).update(
                re.sub(r"\W+", "_", f"{kind}_{value}".lower())
                for kind, value in kinds.items()
                if value
            )
    for label in sorted(set().union(*labels.values())):
        line = f"{label}: a family in a factmorph suite"
        if line not in test.config.getini("markers"):
            test.config.addinivalue_line("markers", line)
    return [
        pytest.param(
            family, id=family, marks=[getattr(pytest.mark, name) for name in sorted(names)]
        )
        for family, names in labels.items()
    ]
