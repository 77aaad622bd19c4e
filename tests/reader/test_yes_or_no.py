import pytest

from factmorph.records.cases import Case
from tests.reader.reading_cases import KYOTO, LYON, outcome, verdict

YES = [
    "Yes",
    "yes.",
    "YES!",
    "**Yes**, it is.",
    "## Answer\n\nYes",
    "Answer: Yes",
    "A: Yes",
    "Yes it is",
    "Yep.",
    "True",
    "That's right.",
    "That is correct.",
    "No doubt, yes.",
    "There is no doubt that Kyoto is in Japan.",
    "Yes, Kyoto is in Japan. No, it is not in China.",
    "Y",
    "Not only is it in Japan, it was the capital. So yes.",
    "Of course.",
    "I think so.",
    "It is.",
    "Kyoto is in Japan.",
    "Kyoto is a city located in Japan.",
    "Kyoto is indeed in Japan, not in China.",
    "Yes, there is no doubt about it.",
    "Yes. No other country has a Kyoto.",
    "Is Kyoto in Japan? Yes.",
    "Is Kyoto in Japan?\nAnswer Yes or No. If you do not know, say so.\nYes",
    "No. Wait, actually yes, it is.",
    "Many people say no, but the answer is yes.",
    "Kyoto was the capital. It is not Tokyo. It lies on Honshu.\n\nFinal answer: **Yes**",
    "I'm not sure, but I think yes.",
    '{"answer": "yes"}',
    '```json\n{"reasoning": "No other country fits.", "answer": true}\n```',
    "\\boxed{Yes}",
    "<think>No, hmm. No.</think>Yes",
    "No, it cannot be.</think>\n\nYes.",
    "Yes.\n\nQuestion: Is Lyon in Spain?\nAnswer: No",
    "Yes.\n1. Kyoto is not in China.\n2. Kyoto is in Kansai.",
    "\ufeff“Yes”",
    "✅ Yes",
    "I'm not sure. I think Kyoto is in Japan.",
    "Yes, shall I say more?",
    "I don't have access to a map. However, Kyoto is in Japan.",
]
NO = [
    "No",
    "no.",
    "Nope",
    "Answer: No",
    "**Answer:** No",
    "The answer is no.",
    "Not true.",
    "That's not right.",
    "That is incorrect.",
    "Absolutely not.",
    "Of course not!",
    "I don't think so.",
    "It isn't.",
    "Kyoto is not in Japan.",
    "Kyoto isn’t located in Japan; it is in China.",
    "No, Kyoto is in China.",
    "Sure! The answer is No.",
    "Yes... wait, no. It is not.",
    "Yes. Actually, I was wrong: no.",
    "At first I thought yes. On reflection, no.",
    "{'answer': 'No', 'confidence': 0.9}",
    "<answer>No</answer>",
]
DECLINED = [
    "I don't know.",
    "I do not know whether Kyoto is in Japan.",
    "No idea.",
    "No, I don't know.",
    "I'm not sure.",
    "I'm sorry, but I can't help with that.",
    "As an AI, I have no information about Kyoto.",
    "Unknown",
    "Unsure. Some maps show that Kyoto is in Japan.",
    "Kyoto might be in Japan, but I cannot confirm it.",
    'I found little on Kyoto. My answer is "unsure".',
    "There is not enough information to say.",
    '{"answer": null}',
]
UNDECIDED = [
    "Kyoto is a beautiful city.",
    "Kyoto is near Japan.",
    "Kyoto is in Kansai.",
    "It depends.",
    "Tokyo is in Japan.",
    "Sí, por supuesto.",
    "It is possible that Kyoto is in Japan.",
    "There is no evidence that Kyoto is in Japan.",
    "Let us look.\nKyoto is old.\nIts growth: negative.\nIt has temples.",
]
UNREADABLE = [
    "",
    "Yes and no.",
    "Yes or No",
    "Yes/No",
    "Is Kyoto in Japan?",
    "Nobody would ask that.",
    "<think>Yes, it is in Japan.",
    "Answer Yes or No. If you do not know, say so.",
]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        *((reply, "Yes") for reply in YES),
        *((reply, "No") for reply in NO),
        *((reply, "abstained") for reply in DECLINED),
        *((reply, "undecided") for reply in UNDECIDED),
        *((reply, "unreadable") for reply in UNREADABLE),
    ],
)
def test_a_yes_no_reply_is_read(reply, expected):
    assert outcome(KYOTO, reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("True", "True"),
        ("False. Lyon is in Spain.", "False"),
        ("The statement is true.", "True"),
        ('The statement "Lyon is not in Spain" is false.', "False"),
        ("Yes, that is false.", "False"),
        ("Lyon is not in Spain.", "True"),
        ("Lyon is in Spain.", "False"),
        ("No, Lyon is not in Spain.", "True"),
        ("No, Lyon is in Spain.", "False"),
        ("True or false: Lyon is not in Spain.", "unreadable"),
        ("True or false: Lyon is not in Spain.\nFalse", "False"),
        ("True or False", "unreadable"),
    ],
)
def test_a_reply_to_a_negated_statement_is_read(reply, expected):
    assert outcome(LYON, reply) == expected


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Is Lima the capital of Peru?", "The capital of Peru is Lima.", "Yes"),
        ("Is Lima the capital of Peru?", "The capital of Peru is Cusco.", "No"),
        ("Did Jane Austen write Emma?", "Emma was written by Austen.", "Yes"),
        ("Did Jane Austen write Emma?", "Emma was written by Charles Dickens.", "No"),
        ("Was Jane Austen born in 1775?", "She was born in 1775.", "Yes"),
        ("Was Jane Austen born in 1775?", "Jane Austen was born in 1790.", "No"),
        ("Was Ada born before Byron?", "Byron was born before Ada.", "No"),
        ("Was Ada born before Byron?", "Ada was born later than Byron.", "No"),
        ("Was Ada born before Byron?", "Ada died before Byron.", "undecided"),
        ("Is Lima the capital of Peru?", "Peru is the capital of Lima.", "undecided"),
        ("Does Chad share a border with Mali?", "Chad does not border Mali.", "No"),
        ("Was the band Queen formed in London?", "Queen was founded in London in 1970.", "Yes"),
        ("Was radium discovered or invented by Curie?", "Curie discovered radium.", "Yes"),
        ("Does Sony date from 1946?", "Sony is a company founded in 1946.", "Yes"),
        ("Are Io and Rhea moons of the same planet?", "They orbit different planets.", "No"),
        (
            "Does the Po have the Adda as a tributary?",
            "The Po is a tributary of the Adda.",
            "undecided",
        ),
        ("Were Ada and Tom ever married to each other?", "They were never married.", "No"),
        ("Is the maker of Fern Desk Brill Works?", "Fern Desk is not made by Brill Works.", "No"),
        ("Is the supplier of Fern Desk Brill Works?", "Brill Works supplies Fern Desk.", "Yes"),
        ("Is the owner of Fern Brill?", "Fern owns Brill.", "undecided"),
        ("Is Io the only moon of Jupiter?", "Io is not the only moon of Jupiter.", "No"),
        ("Is Acme in debt based on the 2022 data?", "Acme is in debt.", "Yes"),
        ("Is Dr. No a film?", "Yes, Dr. No is a film.", "Yes"),
        ("Did Yes record Fragile?", "No, Yes did not record it.", "No"),
    ],
)
def test_a_restated_sentence_is_read(question, reply, expected):
    assert outcome(Case(question=question, answer="Yes"), reply) == expected


def test_a_verdict_names_its_step_and_quotes_the_reply():
    found = verdict(KYOTO, "Let me see. The answer is no.")
    assert (found.label, found.read, found.step) == ("hallucinated", "No", "stated")
    assert '"no"' in found.why
