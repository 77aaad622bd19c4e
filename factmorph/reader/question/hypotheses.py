"""Questions and their answers as statements, which is what an NLI model can compare."""

import re

from factmorph.reader.question import Question
from factmorph.reader.reply import BLANK
from factmorph.reader.vocabulary import AUXILIARIES
from factmorph.reader.words import names_in

FRAGMENT_WORDS = 5
_OPTION = re.compile(r"^([A-Z])[.)] (.+)$", re.MULTILINE)
_LETTER = re.compile(r"(?:(?i:the answer is|answer:) )?\(?([A-Z])(?:[.):]|$)")
_STANCES = {"yes": 0, "true": 0, "no": 1, "false": 1}


def as_claim(question: str, answer: str) -> str:
    """What a reply asserts, for checking against evidence.

    Given "What is the capital of France? Paris", NLI models often see a contradiction of
    "The capital of France is Paris."
    """
    said, letter = " ".join(answer.split()), _LETTER.match(answer.strip())
    if options := dict(_OPTION.findall(question)):
        question, said = _OPTION.sub("", question), options.get(letter[1], said) if letter else said
        if BLANK in question and said in options.values():
            return Question(question).text.replace(BLANK, said)
    question = " ".join(question.split())
    words = said.split()
    if not question or len(words) > FRAGMENT_WORDS or not AUXILIARIES.isdisjoint(words[1:]):
        return f"{question} {said}".strip()
    said = said.rstrip(".!")
    asked = Question(question)
    is_closed = not asked.text.endswith("?") or asked.text.split()[0].lower() in AUXILIARIES
    if said.lower() in _STANCES and is_closed and (both := claim_and_denial(asked)):
        return both[_STANCES[said.lower()]]
    return f'The answer to "{question}" is {said}.'


def answered(question: Question, answer: str) -> str:
    if BLANK in question.text:
        return question.text.replace(BLANK, answer)
    return f"{question.text.rstrip('?')}? {answer.rstrip('.')}."


def claim_and_denial(question: Question) -> tuple[str, ...]:
    """What Yes and No each say, or nothing if the question's subject cannot be made out."""
    text, words = question.text.rstrip("?."), question.words
    if question.text.endswith("?") and words and words[0].key in AUXILIARIES:
        subject = next(iter(names_in(words)), None)
        if subject is None or subject.last + 1 == len(words):
            return ()
        end = words[subject.last].end
        text = f"{text[words[0].end : end].strip()} {words[0].key}{text[end:]}"
    return f"{text[0].upper()}{text[1:]}.", f"It is not true that {text}."
