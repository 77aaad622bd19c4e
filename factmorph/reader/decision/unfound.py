"""What is left when no rule finds an answer: a reply that gives none, or one that may."""

from collections.abc import Sequence

from factmorph.reader.commitments import NOTHING, Commitment, quoted, undecided
from factmorph.reader.reply import Sentence
from factmorph.reader.vocabulary import DISCOURSE, FUNCTION_WORDS, WORDS
from factmorph.reader.words import words_of
from factmorph.records.cases import Case

PLEASANTRIES = DISCOURSE | WORDS["pleasantries"]


def unfound(case: Case, sentences: Sequence[Sentence], *, cut_off: bool = False) -> Commitment:
    """Undecided, unless the reply only echoes, is only polite, or is about something else."""
    asked = {w.stem for w in words_of(" ".join((case.question, *case.options))) if w.is_content}
    said = None if cut_off else next((s for s in sentences if _may_answer(s, asked)), None)
    if said is None:
        return NOTHING
    return undecided("none", f"No rule can tell what answer this gives: {quoted(said.text)}")


def _may_answer(sentence: Sentence, asked: set[str]) -> bool:
    words = sentence.words
    content = {w.stem for w in words if w.is_content and w.key not in PLEASANTRIES and w.key[1:]}
    if not content - asked:
        # The question's own words, in a whole sentence, can still affirm or deny it.
        is_whole = sentence.text.endswith((".", "!")) and sentence.text[1:2] != "."
        return is_whole and (
            len(content) > 1 or any(word.key in ("not", "never") for word in words)
        )
    is_english = any(word.key in FUNCTION_WORDS for word in words)
    refers = words[0].key in WORDS["referring"]
    return bool(content & asked) or refers or not is_english
