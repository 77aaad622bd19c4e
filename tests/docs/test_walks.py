"""The README and the tutorial, followed in an empty folder. They show what is really printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.pages import WALKED, blocks
from tests.docs.project import need_of

_ENVIRONMENT = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    # An edit within a second of the last import would be hidden by Python's cache.
    "PYTHONDONTWRITEBYTECODE": "1",
}


def printed_by(line, folder):
    done = subprocess.run(
        line,
        shell=True,
        cwd=folder,
        env=os.environ | _ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == line.endswith("# exit 1"), f"{line}\n{done.stdout}"
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("page", WALKED, ids=lambda page: page.stem)
def test_the_page_can_be_followed_and_shows_the_real_output(page, tmp_path):
    printed = ""
    for block in blocks(page):
        if block.file:
            (tmp_path / block.file).parent.mkdir(exist_ok=True)
            (tmp_path / block.file).write_text(block.text, "utf-8")
        elif block.language == "sh":
            lines = (x for x in block.text.splitlines() if not (need_of(x) or x.startswith("pip ")))
            printed = "".join(printed_by(line, tmp_path) for line in lines)
        elif block.language == "text":
            shown = ".*".join(map(re.escape, block.text.rstrip().split("\n...\n")))
            assert re.search(shown, printed, re.DOTALL), f"{block.text}\nis not in\n{printed}"
