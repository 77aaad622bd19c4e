import shutil
from pathlib import Path

import pytest

from factmorph import generate, verify
from factmorph.api.facts import import_facts
from factmorph.errors import InvalidInput
from tests.support import factmorph

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "company"


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    base = tmp_path_factory.mktemp("company") / "company.db"
    import_facts(EXAMPLE / "facts.csv", output=base, relations=EXAMPLE / "relations.toml")
    return {"facts": base, "relations": EXAMPLE / "relations.toml"}


def overseen(company, folder, rules):
    (folder / "rules.pl").write_text(rules)
    options = {**company, "rules": folder / "rules.pl"}
    cases = generate(2000, output=folder / "suite.jsonl", **options).cases
    assert verify(folder / "suite.jsonl", **options).passed
    claims = (case.claim for case in cases if case.claim.relation == "oversees")
    return {(claim.subject, claim.object, claim.holds) for claim in claims}


def test_the_commands_of_the_worked_example_run(tmp_path):
    page = (ROOT / "docs" / "facts.md").read_text().partition("### A worked example")[2]
    commands = page.split("```sh\n")[1].split("```")[0].replace("\\\n", "").splitlines()
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    results = [
        factmorph(*line.split()[1:], cwd=tmp_path) for line in commands if "factmorph" in line
    ]
    assert [result.returncode for result in results] == [0] * 4, [r.stderr for r in results]
    assert "proofs stand" in results[-1].stdout
    assert (EXAMPLE / "rules.pl").read_text() in page


OVERSEEN = {
    "Kestrel": {"Ingrid Solheim", "Amara Okafor"},
    "Wren": {"Priya Nair", "Ingrid Solheim", "Amara Okafor"},
    "Heron": {"Ingrid Solheim", "Amara Okafor"},
    "Osprey": {"Tomas Rehak", "Amara Okafor"},
    "Plover": {"Lucia Ferraro", "Tomas Rehak", "Amara Okafor"},
}
DENIAL = "refuted(oversees(P, X)) :- led_by(X, L), \\+ works_under(L, P).\n"


@pytest.mark.parametrize(
    "rules",
    [
        (EXAMPLE / "rules.pl").read_text(),
        # Left recursion, which plain Prolog would never leave.
        DENIAL + "oversees(M, X) :- oversees(P, X), reports_to(P, M).\n"
        "oversees(M, X) :- led_by(X, P), reports_to(P, M).",
        DENIAL + "oversees(M, X) :- led_by(X, P), above(M, P).\n"
        "above(M, P) :- reports_to(P, M) ; reports_to(P, Q), above(M, Q).",
    ],
)
def test_rules_give_right_answers_with_proofs_that_verify(company, tmp_path, rules):
    claims = overseen(company, tmp_path, rules)
    assert {holds for *_, holds in claims} == {True, False}
    assert all((person in OVERSEEN[product]) == holds for person, product, holds in claims)


def test_rules_use_names_years_and_open_negation(company, tmp_path):
    claims = overseen(
        company,
        tmp_path,
        "oversees(P, X) :- works_at(P, 'Harbour House'), \\+ reports_to(P, _),\n"
        "    launched_in(X, Year), Year > 2018.\n"
        "refuted(oversees(P, X)) :- \\+ reports_to(_, P), launched_in(X, _).",
    )
    assert {(person, product) for person, product, holds in claims if holds} == {
        ("Amara Okafor", product) for product in ("Wren", "Osprey", "Plover")
    }
    bottom = {"Hana Sato", "Jonas Weber", "Mateo Duarte", "Owen Pryce"}
    assert {person for person, _, holds in claims if not holds} <= bottom


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("led_by(X P)", "line 3: syntax error"),
        ("led_by(X, P), assertz(led_by(a, b))", "line 2: assertz/1 changes the database"),
        ("led_by(X, P), retract(led_by(_, _))", "changes the database"),
        ("led_by(X, P), shell('touch planted')", "shell/1 is not allowed by SWI-Prolog's sandbox"),
        ("led_by(X, P), open(planted, write, _)", "sandbox"),
        ("led_by(X, P), system:halt", "line 2"),
        ("led_by(X, P), G = P, G", "cannot be a variable"),
        ("led_by(X, P), \\+ works_at(P, _)", "a missing fact is not a false one"),
        ("led_by(X, P), not(works_at(P, _))", "missing fact for a false one"),
        ("led_by(X, P), findall(O, works_at(P, O), [])", "missing fact for a false one"),
        ("( works_at(P, _) -> fail ; led_by(X, P) )", "missing fact for a false one"),
        ("led_by(X, P), !", "missing fact for a false one"),
        ("lead_by(X, P)", "lead_by/2 is neither a relation"),
        ("led_by(X, P), works_at(P, 'Nowhere')", "called 'Nowhere'"),
        ("P \\== Q, led_by(X, Q)", "comparison comes before"),
        ("works_at(P, _)", "a value for each variable"),
        ("led_by(X, P), count(0).\ncount(N) :- M is N + 1, count(M)", "does not end"),
        ("led_by(X, P), between(1, 1000000000000, N), N < 0", "does not end"),
        ("led_by(X, P).\n:- initialization(halt)", "line 4: .*no directives"),
        ("led_by(X, P).\nreports_to(A, B) :- led_by(A, B)", "declared complete"),
        ("led_by(X, P).\nfact:x(A, B) :- led_by(A, B)", "cannot be defined"),
    ],
)
def test_a_faulty_rule_is_refused(company, tmp_path, monkeypatch, body, message):
    monkeypatch.chdir(tmp_path)
    Path("rules.pl").write_text(f"% Who oversees what\noversees(P, X) :-\n    {body}.\n")
    with pytest.raises(InvalidInput, match=f"rules.pl.*{message}"):
        generate(100, rules="rules.pl", output="suite.jsonl", **company)
    assert [path.name for path in tmp_path.iterdir()] == ["rules.pl"]


def test_verify_holds_steps_against_the_rules_as_they_are_now(company, tmp_path):
    suite = tmp_path / "suite.jsonl"
    generate(400, rules=EXAMPLE / "rules.pl", output=suite, **company)
    changed = tmp_path / "changed.pl"
    changed.write_text((EXAMPLE / "rules.pl").read_text().replace("Lead, Manager", "Manager, Lead"))

    problems = [flaw.problem for flaw in verify(suite, rules=changed, **company).flaws]

    assert problems
    assert all("rule own_rule" in problem and "oversees" in problem for problem in problems)
    assert "pass the --rules file" in verify(suite, **company).flaws[0].problem
