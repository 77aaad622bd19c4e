"""Whether a passage holds a value, however either is spelt."""

from factmorph.reader.amounts import amounts_in, fit_of_amount
from factmorph.reader.answers import Answer
from factmorph.reader.markup import typed
from factmorph.reader.quantities import quantities_in
from factmorph.reader.questions import Question
from factmorph.reader.respelling import plain_value, respelt_for
from factmorph.reader.spans import occurrences
from factmorph.reader.words import words_of

_NO_QUESTION, _HOW_MANY = Question(""), Question("How many?")


def states(text: str, value: str) -> bool:
    """Whether `text` holds this name, price, quantity or date in full. It may also deny it."""
    # Only a count is written as "50k" or "Up to 5".
    question = _NO_QUESTION if plain_value(value, _HOW_MANY) == value else _HOW_MANY
    answer, text = Answer(value, question), typed(respelt_for(value, question, text))
    words = words_of(text)
    quantities = list(quantities_in(words))
    if known := answer.measure:
        return any(fit_of_amount(said, known) for said in amounts_in(text, words, quantities))
    if any(match.fit == "exact" for match in answer.matches(text, words, quantities)):
        return True
    # A heading runs into the next line, which makes a name look like part of a longer one.
    keys = [word.key for word in answer.words]
    return len(keys) > 1 and not answer.is_quantity and any(occurrences(keys, words))
