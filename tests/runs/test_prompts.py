import json

import pytest

from factmorph.api.running import run
from factmorph.records.cases import Case
from factmorph.settings.asking import Prompting
from tests.runs.quiz import Counting, always_agrees, knows_all, quiz_file, served
from tests.support.flaky_server import FlakyServer


def prompt_for(case, folder, **prompting):
    model = Counting(always_agrees)
    run([case], model=model, prompting=Prompting(**prompting), output=folder)
    [prompt] = model.prompts
    return prompt


def test_the_users_prompts_and_settings_are_sent_and_recorded(command, tmp_path):
    (tmp_path / "system.txt").write_text("Be brief.\n")
    (tmp_path / "template.txt").write_text("Q: {question}\nA:\n")
    flags = ("--system", "system.txt", "--prompt-template", "template.txt", "--temperature", 0)
    flags += ("--max-tokens", 9, "--extra-body", '{"top_k": 5}', "--limit", 4)
    with FlakyServer(knows_all) as server:
        assert command(*served(server, quiz_file(tmp_path), "run", *flags)).code == 0
    assert server.received[0].body == {
        "model": "m",
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Q: Is Town 0 in Land 0?\nA:"},
        ],
        "temperature": 0,
        "max_tokens": 9,
        "top_k": 5,
    }
    settings = json.loads((tmp_path / "run" / "run.json").read_text())["settings"]
    assert (settings["system"], settings["prompt_template"]) == ("Be brief.", "Q: {question}\nA:")
    assert (settings["temperature"], settings["max_tokens"], settings["top_p"]) == (0, 9, None)
    assert settings["options"]["extra_body"] == {"top_k": 5}


@pytest.mark.parametrize(
    "question", ["Is {instruction} in {x}?", r"Is \1 or \g<0> 100%s?", "a\n b"]
)
def test_the_question_is_put_word_for_word(tmp_path, question):
    prompt = prompt_for(Case(question=question, answer="Yes"), tmp_path)
    assert prompt == f"{question}\nAnswer Yes or No. If you do not know, say so."


def test_other_braces_in_a_template_stay(tmp_path):
    template = '{{ question }} Reply as {"answer": ...} for {user}.'
    prompt = prompt_for(Case(question="Why?", answer="So"), tmp_path, template=template)
    assert prompt == 'Why? Reply as {"answer": ...} for {user}.'


@pytest.mark.parametrize("question", ["Which?", "Which?\nA. Rome\nB. Oslo"])
def test_the_options_of_a_choice_are_listed_once(tmp_path, question):
    case = Case(question=question, answer="B", options=("Rome", "Oslo"))
    assert prompt_for(case, tmp_path, template="{question}") == "Which?\nA. Rome\nB. Oslo"


def test_a_template_saved_on_windows_gives_the_same_prompt(command, tmp_path):
    (tmp_path / "clean.txt").write_bytes(b"Quiz\n{question}")
    (tmp_path / "windows.txt").write_bytes(b"\xef\xbb\xbfQuiz\r\n{question}\r\n\r\n")
    dry_run = ("run", quiz_file(tmp_path), "--model", "python:builtins:repr", "--dry-run")
    clean = command(*dry_run, "--prompt-template", "clean.txt")
    assert "Quiz\nIs Town 0 in Land 0?\n" in clean.out
    assert command(*dry_run, "--prompt-template", "windows.txt") == clean
