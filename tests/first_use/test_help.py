import re
from importlib.metadata import version

import pytest

from factmorph.cli.main import _COMMANDS, _command


def test_the_version_is_printed_even_beside_a_broken_config(command, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.factmorph")
    shown = command("--version")
    assert (shown.code, shown.out) == (0, f"factmorph {version('factmorph')}\n")


@pytest.mark.parametrize("group", ["", "facts", "probes", "claims", "tune", "halueval"])
def test_no_command_has_its_summary_cut_off(command, monkeypatch, group):
    monkeypatch.setenv("COLUMNS", "80")
    listing = command(*group.split(), "--help").out.partition("Commands:")[2]
    assert listing
    assert "..." not in listing


@pytest.mark.parametrize("name", [name for name, (function, _) in _COMMANDS.items() if function])
def test_help_shows_at_most_30_flags_and_help_all_every_spelling(command, name):
    brief, whole = (command(*name.split(), flag).out for flag in ("--help", "--help-all"))
    assert len(re.findall(r"^  -", brief, re.MULTILINE)) <= 30
    for option in _command(name).params:
        spellings = (x for x in option.opts if x.startswith("-") and x != "--help-all")
        assert all(x in "".join(whole.split()) for x in spellings)
    helps = [setting.help for setting, _ in _command(name).flags]
    assert all(re.fullmatch(r"[A-Z0-9].* .*\.", text) for text in helps)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("claims check --help", "--index INDEX"),
        ("claims scifact --help", "--index INDEX"),
        ("halueval filter --help", "The model that chooses."),
        ("baseline --help", "-o, --output FILE"),
        *((f"{name} --help-all", "nli-deberta") for name in ("run", "detect", "claims check")),
        *((f"{name} --help-all", "all-MiniLM") for name in ("run", "detect", "judge")),
    ],
)
def test_help_names_what_a_command_needs_and_its_defaults(command, words, text):
    assert "".join(text.split()) in "".join(command(*words.split()).out.split())
