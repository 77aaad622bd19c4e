"""The Prolog child leaves nothing behind."""

import os
import sys

import pytest

from factmorph.rules.process import start_prolog


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell and named pipes")
def test_a_swipl_that_is_still_starting_ends_with_the_child(tmp_path, monkeypatch):
    pipe, swipl = tmp_path / "pipe", tmp_path / "swipl"
    os.mkfifo(pipe)
    swipl.write_text(f"#!/bin/sh\nexec >'{pipe}' 3>&1\necho started\nsleep 5\necho outlived\n")
    swipl.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with start_prolog():
        said = pipe.open()
        assert said.readline() == "started\n"
    with said:
        assert said.read() == ""
