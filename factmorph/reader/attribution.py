"""Whether a value in a reply is said of the thing that was asked about, and of it as it is now."""

import re

from factmorph.reader.declining import REFERRAL
from factmorph.reader.mentions import Mention
from factmorph.reader.questions import Question
from factmorph.reader.spans import names_in
from factmorph.reader.vocabulary import DISCOURSE, PREPOSITIONS

_FORMER = re.compile(r"\b(?:(?:down|up|reduced) from|used to (?:be|cost)|previously|save) \W?$")
_PLACING = PREPOSITIONS - {"of", "for"}


def is_of_another(mention: Mention, question: Question) -> bool:
    """Asked about the Kestrel Pro: "the Kestrel Mini at $799", or "down from $799"."""
    words = mention.clause.words[: mention.span.first]
    if _FORMER.search(mention.clause.text[: mention.words[0].start]):
        return True
    for name in reversed(names_in(words)):
        said = name.of(words)
        stems = {word.stem for word in said if word.is_proper and word.key not in DISCOURSE}
        if not stems or (name.first and words[name.first - 1].key in _PLACING):
            continue
        if stems <= question.stems or not stems.isdisjoint(question.predicate):
            return False
        # After the subject, a name is more often its colour or its series than another product.
        follows_subject = question.subject <= {word.stem for word in words[: name.last + 1]}
        # Any word has a capital at the start of a sentence.
        if (name.last or said[0].article) and not follows_subject:
            return True
        if follows_subject and not stems.isdisjoint(question.subject):
            return not question.subject <= {word.stem for word in said}
    return False


def is_of_the_subject(mention: Mention, question: Question) -> bool:
    before = mention.clause.words[: mention.span.first]
    is_named = bool(question.subject) and question.subject <= {word.stem for word in before}
    is_meant = is_named or any(word.key == "it" for word in before)
    return is_meant and not is_of_another(mention, question)


def is_referral(mention: Mention) -> bool:
    """Beside a refusal, "Please contact Sales" does not say that someone works in Sales."""
    return REFERRAL.match(mention.clause.text) is not None and len(mention.clause.words) > 2
