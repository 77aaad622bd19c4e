"""`generate -o` never costs a user the questions that they wrote."""

from pathlib import Path

import pytest

SUITE = Path("suite.jsonl")
OWN = '{"question": "Who are you?", "answer": "Acme"}\n'


@pytest.fixture
def generate(command, products):
    return lambda *flags: command("generate", "--facts", products, *flags)


@pytest.fixture
def generated(generate):
    generate("-o", SUITE)
    return SUITE.read_text()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("own.jsonl", OWN),
        ("own.jsonl", '{"prompt": "Who are you?"}\n'),
        ("own.json", f"[{OWN}]"),
        ("own.csv", "question,answer\nWho are you?,Acme\n"),
        ("package.json", '{"name": "app"}'),
        ("notes.jsonl", "Remember the milk"),
    ],
)
def test_another_file_is_refused_before_the_facts_are_read(command, name, text):
    Path(name).write_text(text)
    done = command("generate", "--facts", "missing.csv", "-o", name)
    assert done.code == 2
    assert "Name another file with -o" in done.err
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, text)]


def test_a_generated_suite_and_an_empty_file_are_replaced(generate, generated):
    Path("suite.jsonl.meta.json").unlink()
    assert generate("--seed", 5, "-o", SUITE).code == 0
    SUITE.write_text("")
    assert generate("-o", SUITE).code == 0


@pytest.mark.parametrize("is_added", [True, False])
def test_an_added_or_edited_line_survives(generate, generated, products, is_added):
    edited = generated.replace("What is the price of Kestrel Pro?", "Who are you?")
    SUITE.write_text(text := generated + OWN if is_added else edited)
    done = generate("-o", SUITE)
    assert (done.code, SUITE.read_text()) == (2, text)
    assert '"Who are you?"' in done.err
    assert "--update suite.jsonl" in done.err

    products.write_text(products.read_text().replace("$799", "$849"))
    assert generate("--update", SUITE, "-o", SUITE).code == 0
    assert "Who are you?" in SUITE.read_text()
    assert generate("-o", SUITE).code == 2


def test_an_edited_line_whose_fact_changed_is_left_to_the_user(generate, generated, products):
    SUITE.write_text(text := generated.replace("What is the price of Kestrel Mini?", "How much?"))
    products.write_text(products.read_text().replace("$799", "$849"))
    done = generate("--update", SUITE, "-o", SUITE)
    assert (done.code, SUITE.read_text()) == (2, text)
    assert 'You edited the case "How much?"' in done.err


def test_an_update_into_another_file_spares_its_questions(generate, generated):
    other = Path("other.jsonl")
    other.write_text(generated + OWN)
    assert generate("--update", SUITE, "-o", other).code == 2
    assert other.read_text() == generated + OWN
    SUITE.write_text(generated + OWN)
    for _ in range(2):
        assert generate("--update", SUITE, "-o", other).code == 0
