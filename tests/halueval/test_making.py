import csv
import json
import re
import tarfile
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import pytest

from factmorph.api.halueval import halueval_filter, halueval_generate
from factmorph.benchmarks.halueval.data import QA, read_seeds
from factmorph.errors import BrokenRun, InvalidInput, Unsatisfiable
from factmorph.settings.asking import Limits
from tests.halueval.samples import data_file, pair, read, write
from tests.support import shared_data
from tests.support.flaky_server import FlakyServer, completion

STORY = (
    "A mill burnt down.\n\nIt was empty.\n\n@highlight\n\nMill burns\n\n@highlight\n\nNo one hurt."
)


def generated(task, seeds, model=lambda prompt: "Made up", **settings):
    return read(halueval_generate(task, seeds, model=model, **settings).path)


@pytest.mark.parametrize(
    ("context", "facts"),
    [
        ([["A", ["One.", " Two."]], ["B", ["Three."]]], [["B", 0], ["A", 1], ["A", 9]]),
        (
            {"title": ["A", "B"], "sentences": [["One.", " Two."], ["Three."]]},
            {"title": ["B", "A"], "sent_id": [0, 1]},
        ),
    ],
)
def test_hotpotqa_knowledge_is_the_supporting_sentences(context, facts):
    row = {"question": "Who?", "answer": "Ann", "context": context, "supporting_facts": facts}
    Path("hotpot.json").write_text(json.dumps([row]))
    assert generated("qa", "hotpot.json") == [
        {
            "knowledge": "Three. Two.",
            "question": "Who?",
            "right_answer": "Ann",
            "hallucinated_answer": "Made up",
        }
    ]


def test_every_published_hotpotqa_question_gives_a_seed_with_knowledge():
    seeds = read_seeds(QA, shared_data("hotpotqa/hotpot_dev_distractor_v1.json.gz"), None, "utf-8")
    assert len([seed for seed in seeds if seed.setting.knowledge]) == 103


def test_an_opendialkg_dialogue_is_cut_at_the_assistants_turn_after_two_paths():
    def say(sender, text):
        return {"type": "chat", "sender": sender, "message": text}

    def walk(text):
        return {"type": "action", "sender": "user", "metadata": {"path": [0.5, [], text]}}

    aside = {"type": "action", "sender": "user", "metadata": {"text": "Your turn."}}
    talk = [say("user", "Hi"), walk("P is Q"), aside, say("assistant", "Ho"), walk("Q is R.")]
    talk += say("user", "And?"), say("assistant", "R, I think."), say("user", "Bye")
    with Path("opendialkg.csv").open("w", newline="") as file:
        rows = ([json.dumps(actions), "{}", "{}"] for actions in (talk[:2], talk))
        csv.writer(file).writerows([["Messages", "User Rating", "Assistant Rating"], *rows])
    [row] = generated("dialogue", "opendialkg.csv")
    assert list(row.values()) == [
        "P is Q. Q is R.",
        "[Human]: Hi [Assistant]: Ho [Human]: And?",
        "R, I think.",
        "Made up",
    ]


@pytest.mark.parametrize("name", ["stories", "cnn.tgz", "cnn.tar.gz", "hf.jsonl", "own.jsonl"])
def test_cnn_stories_are_read_in_each_layout(name):
    article, summary = "A mill burnt down. It was empty.", "Mill burns. No one hurt."
    Path("stories").mkdir()
    Path("stories/a.story").write_text("@highlight\n\nNo article")
    Path("stories/b.story").write_text(STORY)
    for archive_name in ("cnn.tgz", "cnn.tar.gz"):
        with tarfile.open(archive_name, "w:gz") as archive:
            archive.add("stories")
    write("hf.jsonl", [{"article": text, "highlights": summary} for text in ("", article)])
    write("own.jsonl", [{"document": article, "summary": summary}])
    assert generated("summarization", name) == [
        {"document": article, "right_summary": summary, "hallucinated_summary": "Made up"}
    ]


@pytest.mark.parametrize(
    ("task", "name", "text", "message"),
    [
        ("dialogue", "a.csv", "Messages\n__import__('os')\n", "row 2: Messages is not JSON"),
        ("dialogue", "a.csv", "Messages\n[1]\n", "row 2: Messages must list actions"),
        ("dialogue", "a.csv", "Messages\n[]\n", "holds no assistant's turn"),
        ("summarization", "a.tgz", "<html>", "no archive"),
        ("qa", "a.csv", "question,answer,context,supporting_facts\na,b,1,2", "context must list"),
        ("general", "a.csv", "", "Choose from qa, dialogue, summarization"),
    ],
)
def test_bad_seeds_are_refused_with_their_place(task, name, text, message):
    Path(name).write_text(text)
    with pytest.raises(InvalidInput, match=message):
        generated(task, name)


@pytest.mark.parametrize(("task", "lessons"), [("qa", 4), ("dialogue", 3), ("summarization", 3)])
def test_halueval_s_own_commands_teach_in_one_turn_or_many_and_filter(command, task, lessons):
    def respond(received):
        return "A" if "letter" in received.prompt else f"Fake {len(received.body['messages'])}"

    seeds = data_file(task, 1)
    with FlakyServer(respond=respond) as server:
        flags = "--task", task, "--model", "gpt-x", "--base-url", server.url
        for strategy in ("one-turn", "multi-turn"):
            command("halueval", "generate", "--seed_data", seeds, "--strategy", strategy, *flags)
        done = command("halueval", "filter", *flags)
    one, many, choice = (received.body for received in server.received)
    assert one["messages"][0]["content"].count("\nWay ") == lessons
    roles = [message["role"] for message in many["messages"]]
    assert roles == ["system", *["user", "assistant"] * lessons, "user"]
    assert (one["temperature"], one["max_tokens"], choice["temperature"]) == (1, 256, 0)
    first = re.search(r"\nA\. (.*)", choice["messages"][0]["content"])[1]
    assert read(f"{task}/{task}_filtering_data.json") == [pair(task, 0, first)]
    assert done.out.startswith("Wrote 1 row to")


def test_replies_that_are_no_hallucination_are_left_out_and_counted(command):
    replies = [
        "#Hallucinated Answer#: Lima\nQuestion: What next?",
        "sound 1!",
        "It is Sound 2, of course.",
        "I'm sorry, but I can't help with that.",
        "?",
        "Internal server error",
        completion("Li", finish="length"),
        completion("", finish="content_filter"),
    ]
    with FlakyServer(lambda prompt: replies[int(re.findall(r"item (\d)", prompt)[-1])]) as server:
        flags = "--model", "gpt-x", "--base-url", server.url, "-o", "out.json"
        done = command("halueval", "generate", "--seed-data", data_file("qa", 8), *flags)
    assert read("out.json") == [pair("qa", 0, "Lima")]
    assert done.out.count("Left out 1: ") == 7


def test_generation_resumes_and_writes_nothing_until_it_is_whole():
    sent = []

    def model(prompt):
        sent.append(prompt)
        return "Made up"

    with pytest.raises(BrokenRun, match="7 of the 10 calls have no reply"):
        generated("qa", data_file("qa", 10), model, output="o.json", limits=Limits(max_calls=3))
    assert not Path("o.json").exists()
    assert len(generated("qa", "data.json", model, output="o.json")) == len(sent) == 10


def test_an_outage_costs_no_row(command):
    failure = "Error: 500"
    with FlakyServer(lambda prompt: failure if "item 1" in prompt else "Lima") as server:
        flags = "--seed-data", data_file("qa", 3), "--model", "gpt-x", "--base-url", server.url
        assert command("halueval", "generate", *flags, "-o", "out.json").code == 3
        failure = "Oslo"
        assert command("halueval", "generate", *flags, "-o", "out.json").code == 0
    assert (len(read("out.json")), len(server.received)) == (3, 4)


@pytest.mark.parametrize("budget", [None, 4])
def test_a_few_empty_texts_are_left_out_and_counted(budget):
    def model(prompt):
        return "" if "item 1" in prompt else "Lima"

    job = partial(halueval_generate, "qa", data_file("qa", 6), model=model, output="o.json")
    if budget:
        with pytest.raises(BrokenRun):
            job(limits=Limits(max_calls=budget))
    made = job(limits=Limits(max_calls=budget and 6 - budget))
    assert (made.rows, made.left_out) == (5, {"the text is empty": 1})


@pytest.mark.parametrize(("errors", "finishes"), [(1, True), (4, False)])
def test_a_few_error_texts_that_always_come_do_not_stop_the_job_for_good(errors, finishes):
    def model(prompt):
        return "Error: 500" if any(f"item {n}" in prompt for n in range(errors)) else "Lima"

    job = partial(generated, "qa", data_file("qa", 10), model, output="o.json")
    with pytest.raises(BrokenRun):
        job()
    with nullcontext() if finishes else pytest.raises(BrokenRun):
        assert len(job()) == 9


def test_mostly_empty_texts_are_an_outage():
    with pytest.raises(BrokenRun, match="5 of the 6 calls have no reply"):
        generated("qa", data_file("qa", 6), lambda prompt: "Lima" if "item 1" in prompt else "")


def test_no_usable_row_is_an_error_and_no_empty_file():
    with pytest.raises(Unsatisfiable, match="the text repeats the right one: 1"):
        generated("qa", data_file("qa", 1), lambda prompt: "Sound 0", output="o.json")
    assert not Path("o.json").exists()


def test_the_filter_shuffles_the_order_and_maps_each_pick_back():
    files = [write(f"{x}.json", [pair("qa", n, x) for n in range(60)]) for x in ("Oslo", "Lima")]

    def winners(model, files=files, **settings):
        made = halueval_filter("qa", files, model=model, output="o.json", fresh=True, **settings)
        return [row["hallucinated_answer"] for row in read("o.json")], made.picked_first.value

    lazy, first = winners(lambda prompt: "A")
    assert (first, 20 <= lazy.count("Oslo") <= 40) == (1, True)
    assert winners(lambda prompt: "A", files[::-1])[0] == lazy
    assert winners(lambda prompt: "A", seed=1)[0] != lazy
    assert set(winners(lambda prompt: "B." if "B. Lima" in prompt else "(A)")[0]) == {"Lima"}


def test_the_filter_matches_rows_by_content_and_asks_only_where_there_is_a_choice():
    one = [pair("qa", n, text) for n, text in enumerate(["Oslo", "Oslo", "Sound 2", "Oslo"])]
    other = [pair("qa", n, text) for n, text in [(3, "Lima"), (2, "Lima"), (1, "Oslo")]]
    sent = []
    made = halueval_filter(
        "qa", [write("a.json", one), write("b.json", other)], model=lambda x: sent.append(x) or "Hm"
    )
    assert [row["hallucinated_answer"] for row in read(made.path)] == ["Oslo", "Oslo", "Lima"]
    assert (len(sent), made.left_out) == (1, {"the model picked neither (unreadable)": 1})
    with pytest.raises(InvalidInput, match="no row in common"):
        halueval_filter("qa", ["a.json", write("c.json", [pair("qa", 9)])], model=str, fresh=True)
