"""Where Windows differs, as far as that can be played on Linux."""

import errno
import io
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import factmorph
from factmorph import shell
from factmorph.cli.main import main
from factmorph.encoders.tuning.folders import creating
from factmorph.errors import InvalidInput, MissingDependency
from factmorph.files import read_only_uri
from factmorph.rules.process import Prolog
from tests.halueval.samples import always_no, data_file
from tests.retrieval.corpora import write_corpus
from tests.runs.quiz import knows_all, quiz


@pytest.fixture
def open_files_stay(monkeypatch):
    """No open file can be deleted, moved or replaced, and no folder replaced."""
    if sys.platform != "linux":
        pytest.skip("reads /proc")

    def refusing(change):
        def checked(*paths, **options):
            held = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
            # filelock has its own code for Windows.
            is_ours = not sys._getframe(1).f_globals["__name__"].startswith("filelock")
            in_use = is_ours and held & set(map(os.path.realpath, paths))
            if in_use or any(Path(target).is_dir() for target in paths[1:]):
                raise PermissionError(errno.EACCES, "It is being used by another process")
            return change(*paths, **options)

        return checked

    for name in ("unlink", "rename", "replace"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


def test_a_failed_index_gives_its_own_error_and_leaves_nothing(open_files_stay, tmp_path):
    corpus = write_corpus(tmp_path / "corpus.jsonl")
    corpus.write_text(corpus.read_text() + "{broken\n")
    with pytest.raises(InvalidInput, match=r"corpus\.jsonl"):
        factmorph.build_index(corpus, output=tmp_path / "index")
    assert list(tmp_path.iterdir()) == [corpus]


def test_a_run_is_replaced_and_judged_again(open_files_stay, tmp_path):
    for _ in range(2):
        factmorph.run(quiz(3), model=knows_all, output=tmp_path / "run", fresh=True)
    assert factmorph.judge(tmp_path / "run").run.summary.accuracy == 1


def test_a_halueval_job_leaves_only_its_results(open_files_stay, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    factmorph.halueval_evaluate("qa", data_file("qa"), model=always_no, output="out/results.json")
    assert [path.name for path in Path("out").iterdir()] == ["results.json"]


def test_a_tuned_model_takes_the_place_of_an_empty_folder(open_files_stay, tmp_path):
    (tmp_path / "tuned").mkdir()
    with creating(tmp_path / "tuned") as scratch:
        (scratch / "weights").touch()
    assert (tmp_path / "tuned" / "weights").exists()


@pytest.mark.parametrize("path", [r"\\server\share\facts.db", r"C:\é 100%41?#.db", "/{}/facts.db"])
def test_sqlite_is_given_a_path_as_it_is(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = path.format(tmp_path)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 7")
    with closing(sqlite3.connect(read_only_uri(path), uri=True)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (7,)
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            db.execute("PRAGMA user_version = 8")


def test_a_dead_prolog_is_explained_though_its_pipe_says_invalid_argument():
    def write(_):
        raise OSError(errno.EINVAL, "Invalid argument")

    pipe = SimpleNamespace(write=write)
    dead = SimpleNamespace(stdin=pipe, stdout=io.StringIO(), wait=lambda: 1, returncode=1)
    with pytest.raises(MissingDependency, match="stopped with status 1"):
        Prolog(dead).ask("prepare")


@pytest.mark.parametrize(
    ("word", "written"),
    [
        (r"C:\runs\new", r"C:\runs\new"),
        (r"runs\my model", r'"runs\my model"'),
        ("my runs\\", r'"my runs\\"'),
        ("torch>=2.6", '"torch>=2.6"'),
        ('{"a": "b & c"}', '"{""a"": ""b & c""}"'),
        (r"say \"no", r'"say \\""no"'),
        ("", '""'),
    ],
)
def test_commands_are_quoted_for_the_command_prompt(word, written, monkeypatch):
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="win32"))
    assert shell.command_line("factmorph", word) == f"factmorph {written}"


def test_redirected_output_is_utf_8(monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(), "cp1252")
    windows = SimpleNamespace(platform="win32", stdout=piped, argv=["factmorph"])
    monkeypatch.setattr("factmorph.cli.main.sys", windows)
    monkeypatch.setattr("factmorph.cli.main.app", lambda **_: print("Łódź", end="", file=piped))
    main()
    piped.flush()
    assert piped.buffer.getvalue() == "Łódź".encode()
