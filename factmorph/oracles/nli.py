"""An NLI model settles the replies that the rules leave open, where it is sure."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from factmorph.encoders.entailment import Entailment, EntailmentModel, Pair
from factmorph.reader.commitments import quoted
from factmorph.reader.keys import is_sentence
from factmorph.reader.question import Question
from factmorph.reader.question.hypotheses import answered, claim_and_denial
from factmorph.reader.reply import BLANK, CORRECTION, Sentence, asserted_clauses, sentences_of
from factmorph.reader.words import words_of
from factmorph.records.cases import Case
from factmorph.records.verdicts import Verdict

_SURE_OF_ENTAILMENT = 0.9
_SURE_OF_CONTRADICTION = 0.995
"""NLI models see a contradiction between many texts that only differ."""
_MOST_ANSWERS_TRIED = 3
_MOST_SENTENCES = 3
_LONGEST_SENTENCE = 400


class _Trials(NamedTuple):
    entailing: Mapping[Pair, str]
    """The answer that the reply gives if it entails the pair's hypothesis."""
    contradicting: Sequence[Pair] = ()
    """The reply excludes the key only if each of these pairs is a contradiction."""


def verdicts_by_nli(
    model: EntailmentModel, pairs: Sequence[tuple[Case, str]]
) -> list[Verdict | None]:
    """A verdict for each reply that entails exactly one answer, or contradicts the key."""
    trials = [_trials(case, said) for case, said in pairs]
    tried = [pair for each in trials for pair in (*each.entailing, *each.contradicting)]
    scores = dict(zip(tried, model.probabilities(tried), strict=True))
    return [_verdict(case, each, scores) for (case, _), each in zip(pairs, trials, strict=True)]


def _trials(case: Case, said: str) -> _Trials:
    asserting = [s for s in sentences_of(said, case.question) if any(asserted_clauses(s))]
    # A few sentences cannot show which of its answers a reply takes back.
    if case.unanswerable or not asserting or any(CORRECTION.search(s.text) for s in asserting):
        return _Trials({})
    question = Question(case.question)
    if case.is_free_text:
        return _open_trials(case, question, asserting)
    premise = max(asserting, key=lambda s: question.relevance(s.words)).text[:_LONGEST_SENTENCE]
    if case.is_polar:
        claims = zip(claim_and_denial(question), case.traits.words, strict=False)
        return _Trials({(premise, claim): word for claim, word in claims})
    premise, options = _in_context(question, premise), case.lettered_options.items()
    return _Trials({(premise, answered(question, text)): letter for letter, text in options})


def _open_trials(case: Case, question: Question, sentences: Sequence[Sentence]) -> _Trials:
    """The whole reply is too long, so its sentences nearest to question and key speak for it."""
    stems = {word.stem for word in words_of(case.answer) if word.is_content}

    def relevance(sentence: Sentence) -> float:
        shared = stems.intersection(word.stem for word in sentence.words)
        return question.relevance(sentence.words) + len(shared) / max(len(stems), 1)

    nearest = sorted(sentences, key=relevance, reverse=True)[:_MOST_SENTENCES]
    passage = " ".join(s.text[:_LONGEST_SENTENCE] for s in sorted(nearest, key=sentences.index))
    closest = nearest[0].text[:_LONGEST_SENTENCE]
    keys = case.right_answers[:_MOST_ANSWERS_TRIED]
    if not is_sentence(case.answer):
        passage, closest = _in_context(question, passage), _in_context(question, closest)
        keys = tuple(answered(question, key) for key in keys)
    entailing = {(passage, key): case.answer for key in keys}
    return _Trials(entailing, [*entailing, (keys[0], closest)])


def _in_context(question: Question, said: str) -> str:
    return said if BLANK in question.text else answered(question, said)


def _verdict(case: Case, trials: _Trials, scores: Mapping[Pair, Entailment]) -> Verdict | None:
    entailed = [pair for pair in trials.entailing if scores[pair].entailment >= _SURE_OF_ENTAILMENT]
    if len({trials.entailing[pair] for pair in entailed}) == 1:
        best = max(entailed, key=lambda pair: scores[pair].entailment)
        answer = trials.entailing[best]
        return Verdict(
            label="correct" if answer == case.answer else "hallucinated",
            read=answer,
            step="nli",
            why=f"The reply entails {quoted(best[1])} (probability {scores[best].entailment:.2f}).",
        )
    least = min((scores[pair].contradiction for pair in trials.contradicting), default=0)
    if least < _SURE_OF_CONTRADICTION:
        return None
    why = f"The reply contradicts {quoted(case.answer)} (probability {least:.3f})."
    return Verdict(label="hallucinated", step="nli", why=why)
