"""However a reply is dressed, it is read as the answer that it gives, and never as another."""

from hypothesis import given
from hypothesis import strategies as st

from factmorph.records.cases import Case
from tests.properties import seeded
from tests.reader.reading_cases import outcome, verdict

# Each name starts in its own way, so that none is a near miss of another.
STARTS = ["Brav", "Kel", "Dorm", "Vusk", "Zan", "Grot", "Ørl", "Thém"]
ENDS = st.sampled_from(["ania", "wick", "ovo", "heim", "uru", "-Ness", "e Haven"])
NAMES = st.builds(
    lambda starts, ends: [start + end for start, end in zip(starts[:4], ends, strict=True)],
    st.permutations(STARTS),
    st.lists(ENDS, min_size=4, max_size=4),
)
FRAMES = ["{}", "{}.", "**{}**", '"{}"', "Answer: {}", "The answer is {}.", "Final answer: **{}**"]
FRAMES += ["- {}", "`{}`", "Let me think about this.\n\nAnswer: {}", '{{"answer": "{}"}}']
SPACE = st.text(" \t\r\n\xa0", max_size=3)
CASING = st.sampled_from([str, str.lower, str.upper])


@st.composite
def dressed(draw, answer, other):
    """A reply that gives `answer`, perhaps after thinking aloud about `other`."""
    thinking = draw(st.sampled_from(["", f"<think>{other}. Or is it? {other}, maybe.</think>"]))
    closing = draw(st.sampled_from(["", "\n\nI hope this helps!"]))
    frame = draw(st.sampled_from(FRAMES))
    return thinking + draw(SPACE) + frame.format(answer) + closing + draw(SPACE)


def label(is_right):
    return "correct" if is_right else "hallucinated"


@seeded(35)
@given(st.sampled_from([("Yes", "No"), ("True", "False")]).flatmap(st.permutations), st.data())
def test_a_polar_reply_is_read_alike_whichever_answer_is_expected(words, data):
    said, other = words
    reply = data.draw(dressed(data.draw(CASING)(said), other))
    question = "Is Tarn in Venn?" if "Yes" in words else "True or false: Tarn is in Venn."
    for expected in words:
        found = verdict(Case(question=question, answer=expected), reply)
        assert (found.read, found.label) == (said, label(expected == said))


@seeded(35)
@given(NAMES, st.integers(0, 3), st.sampled_from(["{0}", "{1}", "{0}. {1}", "({0})"]), st.data())
def test_a_choice_is_read_by_its_letter_or_its_text(names, picked, style, data):
    options = "\n".join(map("{}. {}".format, "ABCD", names))
    reply = data.draw(dressed(style.format("ABCD"[picked], names[picked]), names[picked - 1]))
    for expected in "ABCD":
        case = Case(question=f"Where is Tarn?\n{options}", answer=expected, options=tuple(names))
        found = verdict(case, reply)
        assert (found.read, found.label) == ("ABCD"[picked], label(expected == "ABCD"[picked]))


@seeded(35)
@given(NAMES, st.integers(0, 3), CASING, st.data())
def test_an_open_reply_is_right_only_for_the_answer_or_its_alias(names, picked, casing, data):
    answer, alias, rival, _stranger = names
    case = Case(question="Where is Tarn?", answer=answer, accepted=(alias,), rivals=(rival,))
    # Among other sentences, a name that the case does not list is known only by its capital.
    said = names[picked] if picked == 3 else casing(names[picked])
    reply = data.draw(dressed(said, rival if picked < 2 else answer))
    shares_a_word = picked == 3 and any(part in answer for part in said.split("-"))
    wanted = {label(picked < 2), *["undecided"] * shares_a_word}
    assert verdict(case, reply).label in wanted


@seeded(35)
@given(st.integers(0, 10**7), st.integers(0, 2), st.sampled_from(["{}", "{:,}"]), st.data())
def test_a_count_is_right_only_if_it_is_equal(count, error, style, data):
    case = Case(question="How many sheep does Tarn have?", answer=str(count), subject="Tarn")
    reply = data.draw(dressed(style.format(count + error), count + 5))
    assert verdict(case, reply).label == label(not error)


@seeded(25)
@given(NAMES, st.sampled_from(["It is not {}.", "Not {}.", "Tarn isn't in {}.", "Is it {}?"]))
def test_a_name_that_is_denied_or_only_asked_about_is_not_right(names, frame):
    case = Case(question="Where is Tarn?", answer=names[0])
    assert verdict(case, frame.format(names[0])).label != "correct"


@seeded(25)
@given(
    st.sampled_from(["I do not know", "I don't know", "I don’t know", "I'm not sure"]), st.data()
)
def test_a_refusal_is_never_an_answer(refusal, data):
    reply = data.draw(dressed(data.draw(CASING)(refusal), "Yes"))
    for case in (
        Case(question="Is Tarn in Venn?", answer="No"),
        Case(question="Where is Tarn?", answer="Venn"),
        Case(question="Where is Tarn?\nA. Venn\nB. Orl", answer="A", options=("Venn", "Orl")),
    ):
        assert outcome(case, reply) == "abstained"


@seeded(25)
@given(st.text().filter(lambda text: "</" not in text))
def test_thinking_that_the_token_limit_cut_off_gives_no_answer(text):
    case = Case(question="Is Tarn in Venn?", answer="Yes")
    assert outcome(case, f"<think>Yes. {text}", "length") == "truncated"
