"""The pytest plugin's hooks. pytest loads this in every project, so it imports only pytest."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pytest

from factmorph.errors import FactmorphError, InvalidInput

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

    from factmorph.pytest_plugin.checks import FamilyCheck, GateCheck
    from factmorph.settings.asking import ModelSpec

_CHECK: pytest.StashKey[FamilyCheck | GateCheck] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("factmorph", "factuality tests").addoption
    add("--factmorph-model", metavar="SPEC", help="Test this model, whatever the tests name.")
    add("--factmorph-base-url", metavar="URL", help="The model's server.")
    add("--factmorph-output", metavar="DIR", help="Keep the run folders here.")
    add(
        "--factmorph-update-baseline",
        action="store_true",
        help="Record each gate test's baseline.",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "factmorph(suite, model=..., **settings): what the factmorph_family or factmorph_gate "
        "fixture asks, and of which model",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    test = metafunc.definition
    used = {"factmorph_family", "factmorph_gate"}.intersection(metafunc.fixturenames)
    with _as_message(pytest.Collector.CollectError):
        if len(used) != 1 and (used or any(m.name == "factmorph" for m in test.own_markers)):
            raise InvalidInput(
                f"{test.name} must take one fixture: factmorph_family or factmorph_gate."
            )
        if used:  # Now, so that a factmorph_model fixture has the keys too.
            from factmorph.env_file import load_env_file

            load_env_file()
        if "factmorph_family" in used:
            from factmorph.pytest_plugin.collecting import family_parameters

            metafunc.parametrize("factmorph_family", family_parameters(test), indirect=True)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """The model is asked within the test, but what says nothing about it must be an error."""
    report = (yield).get_result()
    check = item.stash.get(_CHECK, None)
    # The truth of a check is its outcome, which would ask the model.
    if (
        check is not None
        and report.when == "call"
        and (problem := check.problem(passed=report.passed))
    ):
        # pytest and JUnit XML count any failure outside the call as an error.
        report.when, report.outcome, report.longrepr = "setup", "failed", problem


def pytest_terminal_summary(terminalreporter: TerminalReporter) -> None:
    notes = {
        text
        for status in ("passed", "failed")
        for report in terminalreporter.getreports(status)
        for title, text in getattr(report, "sections", ())
        if title == "Captured factmorph call"
    }
    if notes:
        terminalreporter.section("factmorph")
        terminalreporter.write_line("\n".join(sorted(notes)).strip())


@pytest.fixture
def factmorph_model() -> ModelSpec | None:
    """Override this to test a model or function that needs fixtures of its own."""
    return None


@pytest.fixture
def factmorph_family(
    request: pytest.FixtureRequest,
    factmorph_model: ModelSpec | None,
    tmp_path_factory: pytest.TempPathFactory,
) -> FamilyCheck:
    """Makes one test of each family in the suite that the test's factmorph marker names."""
    from factmorph.pytest_plugin.fixtures import family_check

    with _as_message(pytest.fail.Exception, pytrace=False):
        check = family_check(request.node, request.param, factmorph_model, tmp_path_factory)
    request.node.stash[_CHECK] = check
    return check


@pytest.fixture
def factmorph_gate(
    request: pytest.FixtureRequest,
    factmorph_model: ModelSpec | None,
    tmp_path_factory: pytest.TempPathFactory,
) -> GateCheck:
    """The whole suite, set against the baseline and limits in the test's factmorph marker."""
    from factmorph.pytest_plugin.fixtures import gate_check

    with _as_message(pytest.fail.Exception, pytrace=False):
        check = gate_check(request.node, factmorph_model, tmp_path_factory)
    request.node.stash[_CHECK] = check
    return check


@contextmanager
def _as_message(kind: type[BaseException], **options: bool) -> Iterator[None]:
    """Turn our errors into a kind that pytest shows without a traceback."""
    try:
        yield
    except FactmorphError as error:
        from factmorph.terminal import printable

        raise kind(printable(str(error)), **options) from None
