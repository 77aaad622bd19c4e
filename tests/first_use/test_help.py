from importlib.metadata import version

import pytest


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
