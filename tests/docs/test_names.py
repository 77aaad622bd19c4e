"""Commands, flags and Python names in the manual exist, also in examples that cannot run here."""

import ast
import inspect
import re
import tomllib
from functools import cache

import pytest
import typer

import factmorph
from factmorph.cli.main import app
from factmorph.settings.project import checked_settings
from tests.docs.pages import ROOT, blocks, code_spans, commands, each_page

FLAG = r"(?<![\w-])--[a-z0-9][\w-]*"
FOREIGN_FLAGS = {
    "pytest": "--lf --deselect",
    "Dask": "--scheduler-file --memory-limit --no-nanny",
    "UniFact, not taken": "--judge_retry_delay --saplma_layer --input_file",
}


@cache
def command_line():
    return typer.main.get_command(app)


def find_command(words):
    command = command_line()
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def parse(words):
    """Raises on a wrong command, flag or type of value, and on a missing argument."""
    command, arguments = find_command(words)
    if arguments != ["--help"]:
        assert not hasattr(command, "commands"), f"There is no command {words}"
        command.make_context(" ".join(words), list(arguments))


@cache
def flags_of(command):
    own = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
    return own.union(["--help"], *map(flags_of, getattr(command, "commands", {}).values()))


def check_command(words):
    match words:
        case ["factmorph", *arguments]:
            parse(arguments)
        case ["make", target, *_] if "=" not in target:
            assert re.search(rf"^{target}:", (ROOT / "Makefile").read_text(), re.M), words
        case ["python", "-m", script, *rest] | ["python", script, *rest] if "perf" in script:
            source = (ROOT / "perf" / f"{re.split('[./]', script)[1]}.py").read_text()
            assert all(f'"{flag}"' in source for flag in re.findall(FLAG, " ".join(rest))), words


def check_python(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("factmorph"):
            assert node.module == "factmorph", f"{node.module} is private"
            assert {alias.name for alias in node.names} <= set(factmorph.__all__)
        elif name := public_name(node):
            assert name in factmorph.__all__, f"factmorph.{name} is not public"
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and (name := public_name(node.func)):
            check_call(getattr(factmorph, name), node)


def check_call(called, node):
    if not (isinstance(called, type) and issubclass(called, Exception)):
        keywords = {keyword.arg: None for keyword in node.keywords if keyword.arg}
        inspect.signature(called).bind(*node.args, **keywords)


def public_name(node):
    match node:
        case ast.Attribute(value=ast.Name(id="factmorph"), attr=name) if name[0] != "_":
            return name
    return None


@each_page
def test_commands_parse(page):
    workflows = [line for block in blocks(page, "yaml") for line in block.text.splitlines()]
    scripts = [block.text for block in blocks(page, "sh")]
    # A workflow leaves its suite and model to pyproject.toml. tests/gate runs its steps.
    steps = re.findall(r"(factmorph \w[^|\n]*)", "\n".join(workflows))
    scripts += [f"{step} suite.jsonl --model python:app:answer" for step in steps]
    scripts += [span for span in code_spans(page) if re.match(r"(make|python) ", span)]
    for words in commands("\n".join(scripts)):
        check_command(words)


@each_page
def test_flags_and_names_in_the_text_exist(page):
    foreign = set(" ".join(FOREIGN_FLAGS.values()).split())
    plugin = set(re.findall(FLAG, (ROOT / "factmorph/pytest_plugin/__init__.py").read_text()))
    unknown = []
    for span in code_spans(page):
        if not re.match(r"(\w+=\w+ )?(pip|python|uv|apt\S*|brew) ", span):
            # After a command's name, only its own flags will do.
            command, _ = find_command(span.removeprefix("factmorph ").split())
            unknown += set(re.findall(FLAG, span)) - flags_of(command) - foreign - plugin
        names = re.findall(r"(?<![\w/.])factmorph\.([A-Za-z]\w*)", span)
        unknown += set(names) - {
            *factmorph.__all__,
            "models",
            "detectors",
            "retrievers",
            "CATEGORY",
        }
    assert not unknown


@each_page
def test_python_uses_the_public_api(page):
    for block in blocks(page, "python"):
        check_python(block.text)


@each_page
def test_toml_is_valid(page):
    for block in blocks(page, "toml"):
        defaults = tomllib.loads(block.text).get("tool", {}).get("factmorph", {})
        checked_settings(defaults, folder=ROOT, where=page.name)


@pytest.mark.parametrize(
    "line",
    [
        "factmorph genrate -o suite.jsonl",
        "factmorph facts fetch --catgory history -o facts.db",
        "factmorph tune nli pairs.csv --epochs few -o out",
        "factmorph explain runs/new",
        "python -m perf.generation DB --rounds 3",
        "make tests",
    ],
)
def test_a_wrong_command_is_noticed(line):
    with pytest.raises(Exception, match=r"genrate|catgory|integer|(?i:qid)|rounds|tests"):
        check_command(line.split())


@pytest.mark.parametrize("source", ["factmorph.genrate()", "factmorph.generate(4, sed=7)"])
def test_a_wrong_call_is_noticed(source):
    with pytest.raises((AssertionError, TypeError), match=r"genrate|sed"):
        check_python(source)
