import json
import os
import shlex
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from factmorph.api.doctor import doctor, packages, settings, trials
from factmorph.errors import MissingDependency, install_command, require_extra
from factmorph.records.checkups import Finding

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
SECRET = "sk-0123456789abcdef"


@pytest.fixture
def untried(monkeypatch):
    """No child processes, for the tests that are about settings."""
    skipped = Finding(name="trial", status="ok", detail="")
    for name, found in (("prolog", skipped), ("device", skipped), ("plugins", [])):
        monkeypatch.setattr(trials, name, lambda found=found: found)
    for name in settings.KEY_VARIABLES:
        monkeypatch.delenv(name, raising=False)


def findings(done):
    return {each["name"]: each for each in json.loads(done.out)["findings"]}


def test_prolog_is_really_started_and_its_version_given():
    found = trials.prolog()
    version = subprocess.check_output(["swipl", "--version"], text=True).split()[2]
    assert (found.status, found.detail) == ("ok", f"{version}, which loads the rules")


@pytest.mark.parametrize(
    ("on_path", "status", "fix"),
    [("brew", "absent", "brew install swi-prolog"), ("swipl", "broken", "Install 9.0 or newer")],
)
def test_a_prolog_that_does_not_start(monkeypatch, tmp_path, on_path, status, fix):
    (tmp_path / "pyswip.py").write_text("raise OSError('no libswipl')")
    (tmp_path / on_path).touch(0o755)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    found = trials.prolog()
    assert (found.status, found.fix.startswith(fix)) == (status, True)


def test_an_old_prolog_is_broken(monkeypatch):
    monkeypatch.setattr(trials, "_in_a_child", lambda trial: 80402)
    assert (trials.prolog().status, trials.prolog().detail) == ("broken", "8.4.2 is too old.")


def test_a_torch_that_does_not_load_gives_its_error(monkeypatch, tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('libcudart.so is missing')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    found = trials.device()
    assert (found.status, "libcudart.so is missing" in found.detail) == ("broken", True)


def test_plugins_that_print_raise_or_exit(monkeypatch, tmp_path):
    (tmp_path / "acme-1.dist-info").mkdir()
    (tmp_path / "acme-1.dist-info/METADATA").write_text("Name: acme\nVersion: 1\n")
    (tmp_path / "acme-1.dist-info/entry_points.txt").write_text(
        "[factmorph.models]\nloud = loud:open_model\nquits = quits:open_model\n"
        "[factmorph.detectors]\ngone = nowhere:Gone\n"
    )
    (tmp_path / "loud.py").write_text("print('hello')\nopen_model = None")
    (tmp_path / "quits.py").write_text("raise SystemExit('no licence')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    sound, *broken = trials.plugins()
    assert sound.detail.endswith("retrievers; model loud is from acme")
    assert {(each.name, each.status, each.detail) for each in broken} == {
        ("model quits", "broken", "It does not load. SystemExit: no licence"),
        (
            "detector gone",
            "broken",
            "It does not load. ModuleNotFoundError: No module named 'nowhere'",
        ),
    }


def test_an_extra_is_absent_too_old_or_there(monkeypatch):
    versions = {"spacy": "3.1", "stanza": "1.10.1"}
    monkeypatch.setattr(packages, "installed", versions.get)
    found = {each.name: (each.status, each.fix) for each in packages.extras()}
    assert found["extra stanza"] == ("ok", None)
    assert found["extra spacy"] == ("broken", install_command("spacy"))
    assert found["extra cluster"] == ("absent", install_command("cluster"))
    assert packages.EXTRAS.keys() == PROJECT["optional-dependencies"].keys() - {"dev"}


def test_no_advice_would_fetch_a_package_named_factmorph():
    for extra in packages.EXTRAS:
        python, *pip = shlex.split(install_command(extra))
        assert (python, pip[:3]) == (sys.executable, ["-m", "pip", "install"])
        assert pip[3:] and "factmorph" not in " ".join(pip)
    with pytest.raises(MissingDependency, match=r"\[qlora\].* 'bitsandbytes>=.* 'torch>="):
        require_extra("qlora", "no_such_module", needed_for="This")


def test_settings_are_named_and_no_value_is_shown(untried, command, tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(
        f"[tool.factmorph]\napi-key-env = 'MY_KEY'\njudge-api-key-env = '{SECRET}'\n"
    )
    (tmp_path / ".env").write_text(f"MY_KEY={SECRET}\nOPENAI_API_KEY={SECRET}\nHF_TOKEN=\n")
    monkeypatch.setattr(socket, "socket", None)
    text, done = command("doctor"), command("doctor", "--json")
    found = findings(done)
    assert found["config"]["detail"].endswith("pyproject.toml sets api-key-env, judge-api-key-env")
    assert found["keys"]["detail"] == "Set: MY_KEY, OPENAI_API_KEY"
    assert "adds 3 variables" in found[".env"]["detail"]
    assert (text.code, text.out.splitlines()[-1]) == (1, "Broken: judge-api-key-env.")
    assert SECRET not in text.out + text.err + done.out
    assert "MY_KEY" not in os.environ


def test_bad_files_are_findings_and_do_not_stop_it(untried, command, tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text("[tool.factmorph]\nmodle = 'x'\n")
    (tmp_path / ".env").write_bytes("A=b".encode("utf-16-le"))
    monkeypatch.setenv("FACTMORPH_CACHE_DIR", str(tmp_path / ".env" / "cache"))
    done = command("doctor", "--json")
    broken = {name: x["detail"] for name, x in findings(done).items() if x["status"] == "broken"}
    assert (done.code, list(broken)) == (1, ["config", "cache", ".env"])
    assert "Did you mean model?" in broken["config"]


def test_what_is_only_absent_is_healthy_and_nothing_is_written(untried, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FACTMORPH_CACHE_DIR", str(tmp_path / "cache"))
    checkup = doctor()
    assert {each.status for each in checkup.findings} == {"ok", "absent"}
    assert (checkup.healthy, list(tmp_path.iterdir())) == (True, [])
