import os
import sys
from pathlib import Path
from unittest import mock

import pytest

from factmorph.env_file import load_env_file
from factmorph.errors import InvalidInput
from tests.harness import opened, replies
from tests.runs.conftest import command
from tests.support.flaky_server import FlakyServer

__all__ = ["command"]


@pytest.fixture(autouse=True)
def _own_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ):
        yield


def test_a_key_comes_from_the_file_unless_the_environment_has_it():
    Path(".env").write_bytes(b'\xef\xbb\xbfexport OPENAI_API_KEY="from-the-file" # Ours.\r\n')
    with FlakyServer() as server:
        for _ in range(2):
            with opened("openai:any", base_url=server.url) as model:
                replies(model, ["Well?"])
            os.environ["OPENAI_API_KEY"] = "from-the-shell"
    sent = [call.headers["authorization"] for call in server.received]
    assert sent == ["Bearer from-the-file", "Bearer from-the-shell"]


def test_a_module_sees_the_variables_as_it_is_imported(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path(".env").write_text("SHOP_CITY=Oslo\nSHOP_API_KEY=sk-0123456789\n")
    Path("shop_with_env.py").write_text(
        "import os\nSAID = '{SHOP_CITY} {SHOP_API_KEY}'.format(**os.environ)\nask = lambda _: SAID"
    )
    with opened("python:shop_with_env:ask") as model:
        assert replies(model, ["Where?"])[0].text == "Oslo [redacted]"


def test_every_command_reads_it_but_help_does_not(command):
    Path(".env").write_text("OPENSEARCH_PASSWORD=swordfish")
    command("search", "--help")
    assert "OPENSEARCH_PASSWORD" not in os.environ
    command("explain", "no-run", "q")
    assert os.environ["OPENSEARCH_PASSWORD"] == "swordfish"


@pytest.mark.parametrize("quote", ["'", '"', ""])
def test_a_value_is_never_expanded(command, quote):
    typed = "abc${def}ghi${unset:-x}$def"
    Path(".env").write_text(f"def=other\nSHOP_PASSWORD={quote}{typed}{quote}\n")
    command("explain", "no-run", "q")
    assert os.environ["SHOP_PASSWORD"] == typed


def test_the_plugin_reads_it_before_a_models_fixture(pytester):
    pytester.makefile(".jsonl", suite='{"question": "Where?", "answer": "Oslo"}')
    (pytester.path / ".env").write_text("SHOP_CITY=Oslo")
    pytester.makepyfile("""
        import os, pytest

        @pytest.fixture
        def factmorph_model():
            city = os.environ["SHOP_CITY"]
            return lambda prompt: city

        @pytest.mark.factmorph("suite.jsonl")
        def test_facts(factmorph_family):
            factmorph_family.assert_correct()
    """)
    pytester.chdir()
    pytester.runpytest_subprocess("-p", "no:hypothesispytest").assert_outcomes(passed=1)


def test_a_virtual_environment_of_that_name_is_passed_over():
    Path(".env").mkdir()
    before = dict(os.environ)
    load_env_file()
    assert dict(os.environ) == before


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_another_encoding_is_named(encoding):
    Path(".env").write_text("A=b", encoding=encoding)
    with pytest.raises(InvalidInput, match="Save it as UTF-8"):
        load_env_file()
