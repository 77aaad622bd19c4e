"""Real pytest sessions, each in a process of its own, on a small project."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from factmorph.suites import write_suite
from tests.runs.quiz import quiz

ROOT = Path(__file__).parents[2]

APP = """
import os
from tests.gate import models

def answer(prompt):
    with open(os.path.join(os.path.dirname(__file__), "calls.log"), "a") as log:
        log.write(f"{models.town_in(prompt)}\\n")
    return getattr(models, os.environ["APP_MODEL"])(prompt)
"""


class Project:
    def __init__(self, pytester, monkeypatch):
        self.path, self._pytester, self._monkeypatch = pytester.path, pytester, monkeypatch
        monkeypatch.setenv("PYTHONPATH", str(ROOT))
        write_suite(self.path / "suite.jsonl", quiz(12))
        self.write(APP, "app.py")

    def write(self, source, name="test_facts.py"):
        self._pytester.makefile(Path(name).suffix, **{str(Path(name).with_suffix("")): source})

    def write_from_the_manual(self, fixture):
        blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)
        source = next(block for block in blocks if fixture in block)
        assert len(source.splitlines()) <= 10
        self.write(source)

    def test(self, *arguments, app="knows_all"):
        self._monkeypatch.setenv("APP_MODEL", app)
        (self.path / "calls.log").write_text("")
        strictly = ("--strict-markers", "-W", "error", "--junitxml=junit.xml")
        return self._pytester.runpytest_subprocess(*strictly, *arguments, timeout=300)

    @property
    def towns_asked(self):
        return sorted(map(int, (self.path / "calls.log").read_text().split()))

    @property
    def junit(self):
        """For each test, its kind of outcome and its text."""
        cases = ElementTree.parse(self.path / "junit.xml").iter("testcase")
        return {
            case.get("name"): (case[0].tag, case[0].text) if len(case) else ("passed", "")
            for case in cases
        }


@pytest.fixture
def project(pytester, monkeypatch):
    return Project(pytester, monkeypatch)


@pytest.fixture(params=[(), ("-n", "2")], ids=["alone", "xdist"])
def workers(request):
    return request.param
