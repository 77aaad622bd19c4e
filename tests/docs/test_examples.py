"""Each page's examples, run in order in a copy of one small project."""

import gc
import re
import shutil
import socket
import sys
from functools import partial
from importlib.metadata import EntryPoint, distribution
from pathlib import Path

import pytest

from factmorph.facts.sources.files import read_files
from tests.docs.pages import PAGES, WALKED, blocks
from tests.docs.project import lay_out, names_in_python, need_of
from tests.docs.scripted import Scripted
from tests.docs.shell import Shell

_FACTMORPH = distribution("factmorph")


def _some_starter_facts(paths):
    return read_files([path for path in paths if path.stem in ("entities", "geography", "culture")])


def isolate(monkeypatch, folder):
    """Every spec but `python:` is the scripted model, no weights load, and nothing connects."""
    load = EntryPoint.load

    def load_scripted(entry):
        scripted = entry.group == "factmorph.models" and entry.name != "python"
        return partial(Scripted, entry.name) if scripted else load(entry)

    def refuse(*arguments, **_):
        pytest.fail(f"An example tried to reach {arguments}. Add what it needs to NEEDS.")

    monkeypatch.setattr(EntryPoint, "load", load_scripted)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    for library in ("transformers", "sentence_transformers"):
        monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.setenv("FACTMORPH_CACHE_DIR", str(folder / "cache"))
    # Three slow steps are cut short: screening facts, finding plugins and fitting ensembles.
    monkeypatch.setattr("factmorph.facts.starter.read_files", _some_starter_facts)
    monkeypatch.setattr("importlib.metadata.distributions", lambda: [_FACTMORPH])
    monkeypatch.setattr("factmorph.oracles.ensemble._INNER_FOLDS", 2)
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    return Shell(monkeypatch)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    with pytest.MonkeyPatch.context() as monkeypatch:
        lay_out(isolate(monkeypatch, folder))
    # The examples make many objects, and each collection would walk all that is imported.
    gc.freeze()
    yield folder
    gc.unfreeze()


@pytest.fixture
def shell(project, tmp_path, monkeypatch):
    shutil.copytree(project, tmp_path, dirs_exist_ok=True)
    yield isolate(monkeypatch, tmp_path)
    for module in tmp_path.glob("*.py"):
        sys.modules.pop(module.stem, None)


def with_examples(pages):
    others = (page for page in pages if page not in WALKED)
    return [page for page in others if blocks(page, "sh") or blocks(page, "python")]


@pytest.mark.parametrize("page", with_examples(PAGES), ids=lambda page: page.stem)
def test_the_examples_run(page, shell):
    names = names_in_python() | {"pytest": pytest}
    for block in blocks(page):
        if block.file:
            Path(block.file).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file).write_text(block.text, "utf-8")
        elif block.language == "sh":
            shell.run(block.text)
        elif block.language == "python" and not need_of(block.text):
            for folder in re.findall(r'output="(runs/\w+)"', block.text):
                shutil.rmtree(folder, ignore_errors=True)
            exec(compile(block.text, page.name, "exec"), names)


def test_an_example_that_fails_is_noticed(shell):
    with pytest.raises(AssertionError, match="nowhere does not exist"):
        shell.run("factmorph report nowhere")
