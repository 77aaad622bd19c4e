"""Any text reaches a real SWI-Prolog as the same characters, and none of it is run."""

import json
import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from factmorph.api.generating import generate
from factmorph.facts.base import write_fact_base
from factmorph.records.facts import Fact
from factmorph.rules.export import quoted
from factmorph.rules.process import codes, text_of
from tests.properties import seeded

SYNTAX = [*"'\"`\\%.,|()[]{}~ _Xé😀", "').", ":- halt(9).", "/*", "*/", "\\x41\\", "0'", "\\c"]
PIECES = st.sampled_from([*SYNTAX, "\n", "\r", "\0", "\x7f", "\ufeff", "\U0010ffff"])
CHARACTERS = st.characters(exclude_categories=["Cs"]) | st.just("\U000df6a6")
TEXTS = st.lists(PIECES | CHARACTERS, max_size=8).map("".join)
ECHO = """
    prompt(_, ''), repeat, catch(read_term(Term, [syntax_errors(error)]), _, Term = atom(unread)),
    (   Term == end_of_file -> halt
    ;   ( Term = atom(Atom), atom(Atom) -> true ; Term = codes(List), atom_codes(Atom, List) ),
        atom_codes(Atom, Codes), write(Codes), nl, flush_output, fail
    )
"""


@pytest.fixture(scope="module")
def echo():
    """Sends Prolog a term, and gives the text that Prolog found in it."""
    command = ["swipl", "-q", "-f", "none", "-g", f"catch(({ECHO}), _, halt(1))"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "ascii"}
    with subprocess.Popen(command, **pipes) as swipl:

        def send(term):
            print(f"{term}.", file=swipl.stdin, flush=True)
            return text_of(json.loads(swipl.stdout.readline()))

        yield send
        swipl.kill()


@seeded(60)
@given(TEXTS)
@example("")
@example("[]")
def test_a_quoted_atom_is_the_text_itself(echo, text):
    assert echo(f"atom({quoted(text)})") == text


@seeded(35)
@given(TEXTS)
@example("")
def test_a_list_of_codes_is_the_text_itself(echo, text):
    assert set(codes(text)) <= set("[0123456789, ]")
    assert echo(f"codes({codes(text)})") == text


@seeded(1)
@given(st.lists(st.lists(st.sampled_from(SYNTAX), max_size=5), min_size=12, max_size=12))
@example([SYNTAX[at::12] for at in range(12)])
def test_labels_come_through_generate_unchanged(tmp_path_factory, pieces):
    folder = tmp_path_factory.mktemp("labels")
    names = [" ".join(f"Ka{at:02}{''.join(x)}zo{at:02}".split()) for at, x in enumerate(pieces)]
    fathers = dict(zip(names[:6], names[6:], strict=True))
    write_fact_base(folder / "facts.db", [Fact(x, "P22", fathers[x]) for x in fathers])
    cases = generate(500, facts=folder / "facts.db", output=folder / "suite.jsonl").cases
    asked = set()
    for case in cases:
        pair = {case.claim.subject, case.claim.object}
        assert all(name in case.question + case.answer + "".join(case.options) for name in pair)
        if case.claim.holds:
            asked.add(frozenset(pair))
    assert asked == set(map(frozenset, fathers.items()))
