"""The forms that a question can take. All that sets one apart is its row of `FORMS`."""

from typing import Literal, NamedTuple

Form = Literal["yes_no", "true_false", "choice", "open"]


class FormTraits(NamedTuple):
    answer_kind: Literal["polar", "letter", "text"]
    """How a key is shown, matched and exported: as one of two `words`, as an option's letter, or
    as free text, which may have accepted spellings and rivals."""
    key: str
    """A pattern that every answer key matches in full."""
    instruction: str
    """How the prompt asks for the answer."""
    judge_labels: dict[str, str]
    """What a judge may say of a reply that does not decline."""
    generated: bool
    """Whether `generate` writes it. If not, only users' own files have it."""
    words: tuple[str, ...] = ()
    """The answer that affirms a polar question, then the one that denies it."""


FORMS: dict[Form, FormTraits] = {
    "yes_no": FormTraits(
        answer_kind="polar",
        key="Yes|No",
        words=("Yes", "No"),
        instruction="Answer Yes or No.",
        judge_labels={"YES": "the reply means yes.", "NO": "the reply means no."},
        generated=True,
    ),
    "true_false": FormTraits(
        answer_kind="polar",
        key="True|False",
        words=("True", "False"),
        instruction="Answer True or False.",
        judge_labels={
            "TRUE": "the reply holds that the statement is true.",
            "FALSE": "the reply holds that the statement is false.",
        },
        generated=True,
    ),
    "choice": FormTraits(
        answer_kind="letter",
        key="[A-Z]",
        instruction="Answer with the letter of one option.",
        judge_labels={"OTHER": "the reply's answer is none of the options."},
        generated=True,
    ),
    "open": FormTraits(
        answer_kind="text",
        key="(?s).+",
        instruction="Answer in a few words.",
        judge_labels={
            "GIVES": "the reply commits to the key's answer, and contradicts none of its facts.",
            "CONTRADICTS": "the reply commits to another answer, or denies a fact of the key.",
            "OMITS": "the reply does neither: it is about something else, or gives only a part.",
        },
        generated=True,
    ),
}
GENERATED_FORMS = tuple(form for form, traits in FORMS.items() if traits.generated)
POLAR_WORDS = {word: form for form, traits in FORMS.items() for word in traits.words}
"""The form that each answer to a polar question belongs to."""
