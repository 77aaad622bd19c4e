"""The commands over several files of facts, and the two-step questions that joins give."""

from pathlib import Path

import pytest

from factmorph import InvalidInput, generate, verify
from factmorph.suites import read_suite
from tests.spreadsheets.test_joins import PRODUCTS, SUPPLIERS, TENT
from tests.support import shared_data

FILES = ["products.csv", "suppliers.csv"]
FLAGS = ["--facts", FILES[0], "--facts", FILES[1]]
MODEL = ["--model", "python:tests.spreadsheets.test_several_files:answer"]
WRONG = set()
"""The facts that `answer` has wrong."""


def answer(prompt):
    for case in read_suite(Path("known.jsonl")):
        if case.question in prompt:
            return "Spain" if WRONG.intersection(case.evidence) else case.answer
    is_true = "Duna" in prompt and not any(all(x in prompt for x in fact) for fact in WRONG)
    return str(is_true != (" is not " in prompt))


@pytest.fixture
def suite(command, tmp_path):
    Path(FILES[0]).write_text(PRODUCTS)
    Path(FILES[1]).write_text(SUPPLIERS)
    assert command("generate", *FLAGS, "-o", "suite.jsonl").code == 0
    Path("known.jsonl").write_text(Path("suite.jsonl").read_text())
    yield tmp_path / "suite.jsonl"
    WRONG.clear()


def edit(file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))


def tent(suite):
    [case] = (case for case in read_suite(suite) if case.question == TENT)
    return case


def test_northwind_needs_no_catalogue(tmp_path):
    files = sorted(shared_data("catalogues/northwind").glob("*.csv"))
    suite = generate(facts=files, output=tmp_path / "suite.jsonl")
    [chai] = (x for x in suite.cases if x.question == "In which country is the supplier of Chai?")
    assert chai.answer == "UK"
    assert chai.evidence == (
        ("Chai", "supplier", "Exotic Liquids"),
        ("Exotic Liquids", "country", "UK"),
    )
    assert verify(tmp_path / "suite.jsonl", facts=files[::-1]).passed


def test_coverage_counts_the_cells_of_every_file_and_no_two_step_question(suite):
    columns = generate(facts=FILES).coverage.columns
    assert {x.name: x.asked for x in columns} == {"country": 3, "price": 3, "supplier": 3}


def test_a_small_suite_tests_the_join_too(suite):
    assert [x.reasoning for x in generate(4, facts=FILES).cases].count("composite") == 1
    assert {x.reasoning for x in generate(facts=FILES, reasoning="direct").cases} == {"direct"}


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (FILES[1], "Hungary", "Austria"),
        (FILES[1], "Hungary", "Hungary|Austria"),
        (FILES[0], "Tent,2", "Tent,1"),
        (FILES[0], "Tent,2", "Tent,2|1"),
    ],
)
def test_a_change_to_either_step_fails_verification(suite, file, old, new):
    assert verify(suite, facts=FILES).passed
    edit(file, old, new)
    assert tent(suite).qid in {flaw.qid for flaw in verify(suite, facts=FILES).flaws}


def test_an_update_follows_a_cell_into_the_other_file(suite):
    before = suite.read_bytes()
    edit(FILES[0], "Tent,2", "Tent,7")
    edit(FILES[0], "Lamp,2", "Lamp,7")
    edit(FILES[1], "2,Duna", "7,Duna")
    generate(facts=FILES[::-1], update=suite, output=suite)
    assert suite.read_bytes() == before

    edit(FILES[1], "Hungary", "Austria")
    generate(facts=FILES, update=suite, output=suite)
    assert tent(suite).answer == "Austria"
    assert verify(suite, facts=FILES).passed


def test_a_forgotten_file_is_refused(suite, command):
    with pytest.raises(InvalidInput, match=" ".join(FLAGS)):
        generate(facts=FILES[0], update=suite, output=suite)
    with pytest.raises(InvalidInput, match=" ".join(FLAGS)):
        verify(suite, facts=FILES[0])
    done = command("run", suite, *MODEL, "--hunt", 5, *FLAGS[:2], "-o", "run")
    assert (done.code, " ".join(FLAGS) in done.err) == (2, True)


def test_the_gate_names_the_cell_behind_the_two_step_questions(suite, command):
    test = ("test", suite, *MODEL, "--baseline", "baseline.json")
    assert command(*test, "--update-baseline").code == 0
    WRONG.add(("Duna", "country", "Hungary"))
    done = command(*test)
    assert done.code == 1
    assert "1 fact broke. The country of Duna: expected Hungary" in " ".join(done.out.split())


def test_a_diagnosis_finds_the_step_that_fails_and_a_hunt_takes_the_files(suite, command):
    WRONG.add(("Duna", "country", "Hungary"))
    assert command("run", suite, *MODEL, "--diagnose", "--hunt", 5, *FLAGS, "-o", "run").code == 0
    shown = " ".join(command("explain", "run", tent(suite).qid).out.split())
    assert "|- The supplier of Tent is Duna. [fact] `- The country of Duna is Hungary." in shown
    assert "missing fact" in shown
    assert "Duna" in shown.partition("Smallest:")[2].partition("Proof:")[0]


def test_the_project_file_lists_them_for_every_command(suite, command):
    Path("pyproject.toml").write_text(f"[tool.factmorph]\nfacts = {FILES}\n")
    assert command("generate", "-o", "again.jsonl").code == 0
    assert Path("again.jsonl").read_bytes() == suite.read_bytes()
    assert command("verify", suite).code == 0
    assert "country of the supplier" in command("facts", "check").out
    assert command("facts", "export", "-o", "facts.pl").code == 0
    assert "Duna" in Path("facts.pl").read_text()


def test_a_fact_base_keeps_its_joins_and_takes_further_files(suite, command):
    assert command("facts", "import", "--wide", *FILES, "-o", "shop.db").code == 0
    Path("more.csv").write_text("Product,Weight\nTent,2 kg\n")
    answers = {x.question: x.answer for x in generate(facts=["shop.db", "more.csv"]).cases}
    assert (answers[TENT], answers["What is the weight of Tent?"]) == ("Hungary", "2 kg")


def test_only_a_confirmed_link_proves_a_no(suite, command):
    def denials(**options):
        cases = generate(100, facts=FILES, **options).cases
        return {x.claim.relation for x in cases if not x.claim.holds}

    assert not any("supplier" in relation for relation in denials())
    assert command("facts", "init", *FILES).code == 0
    edit("relations.toml", "# one_value", "one_value")
    assert {"supplier", "supplier: country"} <= denials(relations="relations.toml")


def test_a_chain_of_your_own_takes_the_place_of_the_default(suite, command):
    assert command("facts", "init", *FILES).code == 0
    with Path("relations.toml").open("a") as file:
        file.write(
            '[relations.origin]\nchain = ["supplier", "country"]\ndefinite = false\n'
            'wordings = ["{subject} [is] from {object}"]\nask = ["Where is {subject} from?"]\n'
        )
    answers = {
        x.question: x.answer for x in generate(facts=FILES, relations="relations.toml").cases
    }
    assert answers["Where is Tent from?"] == "Hungary"
    assert TENT not in answers


def test_a_flag_that_takes_one_file_cannot_be_repeated(suite, command):
    done = command("generate", *FLAGS, "--rules", "a.pl", "--rules", "b.pl", "-o", "new.jsonl")
    assert (done.code, "--rules takes one file" in done.err) == (2, True)
