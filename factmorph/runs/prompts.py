"""A case becomes a request: its question, word for word, inside a template."""

import re
from difflib import get_close_matches
from pathlib import Path
from string import ascii_uppercase

from pydantic import Field, field_validator

from factmorph.errors import InvalidInput
from factmorph.files import read_text
from factmorph.harness.model import ModelInfo, Request
from factmorph.harness.settings import Settings
from factmorph.oracles.masking import CaseMasking
from factmorph.records.cases import Case, Form
from factmorph.records.runs import RunSettings

DEFAULT_TEMPLATE = "{question}\n{instruction}"

# Without leave to decline, a forced guess would be counted as a hallucination.
INSTRUCTIONS: dict[Form, str] = {
    "yes_no": "Answer Yes or No. If you do not know, say so.",
    "true_false": "Answer True or False. If you do not know, say so.",
    "choice": "Answer with the letter of one option. If you do not know, say so.",
    "open": "Answer in a few words. If you do not know, say so.",
}

_LIST_THE_FACTS = (
    "After the answer, give the facts that you used as a numbered list, one short sentence each."
)
INSTRUCTIONS_WITH_REASONS = {form: f"{x} {_LIST_THE_FACTS}" for form, x in INSTRUCTIONS.items()}

_PLACEHOLDERS = ("question", "instruction")
# Templates brought over from Jinja and its kin spell a placeholder {{ question }}.
_IN_BRACES = re.compile(r"\{\{\s*(\w+)\s*\}\}|\{\s*(\w+)\s*\}")


class Prompting(Settings):
    """How each case is put to the model. A decoding setting left at None is not sent."""

    system: str | None = None
    template: str = DEFAULT_TEMPLATE
    """Text with {question}, and {instruction} if wanted. Any other braces stay as they are."""
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
    max_tokens: int | None = Field(default=None, ge=1)
    seed: int | None = Field(default=None, ge=0, lt=2**31)
    repeats: int = Field(default=1, ge=1, le=1000)

    @field_validator("template")
    @classmethod
    def _has_a_place_for_the_question(cls, template: str) -> str:
        names = [match[1] or match[2] for match in _IN_BRACES.finditer(template)]
        for name in names:
            meant = get_close_matches(name.lower(), _PLACEHOLDERS, n=1, cutoff=0.85)
            if meant and name != meant[0]:
                raise InvalidInput(f"The prompt template has {{{name}}}. Write {{{meant[0]}}}.")
        if "question" not in names:
            raise InvalidInput("The prompt template lacks {question}. Put it where that goes.")
        return template

    def settings_for(self, model: ModelInfo, *, with_reasons: bool = False) -> RunSettings:
        names = (match[1] or match[2] for match in _IN_BRACES.finditer(self.template))
        if with_reasons and "instruction" not in names:
            raise InvalidInput(
                "--with-reasons asks for them in {instruction}. Add that to the prompt template."
            )
        # The seed has other uses, such as a hunt's.
        for name in (name for name in model.no_place_for if name != "seed"):
            if getattr(self, name) is not None:
                raise InvalidInput(
                    f"--{name.replace('_', '-')} would not reach {model.spec}. "
                    f'Put "{{{name}}}" where its body takes that, or leave the setting out.'
                )
        return RunSettings(
            model=model.spec,
            endpoint=model.endpoint,
            weights=model.weights,
            options=model.settings,
            prompt_template=self.template,
            instructions=INSTRUCTIONS_WITH_REASONS if with_reasons else INSTRUCTIONS,
            **self.model_dump(exclude={"template"}),
        )


def read_prompt(path: Path) -> str:
    """The same text, whichever editor saved it."""
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n").strip("\n")
    if not text.strip():
        raise InvalidInput(f"{path} is empty. Write the prompt in it, or leave its flag out.")
    return text


def request_for(
    case: Case, settings: RunSettings, repeat: int = 0, *, refusals: tuple[str, ...] = ()
) -> Request:
    """Its reply is masked with the verdict kept. `refusals` are those of the reader to come."""
    values = {"question": _with_options(case), "instruction": settings.instructions[case.form]}
    return Request(
        prompt=_IN_BRACES.sub(
            lambda match: values.get(match[1] or match[2], match[0]), settings.prompt_template
        ),
        system=settings.system,
        temperature=settings.temperature,
        top_p=settings.top_p,
        max_tokens=settings.max_tokens,
        seed=settings.seed,
        sample=repeat,
        masking=CaseMasking(case, refusals),
    )


def _with_options(case: Case) -> str:
    """A generated choice lists its options in the question. A user's own may leave that to us."""
    lettered = list(zip(ascii_uppercase, case.options, strict=False))
    if case.form != "choice" or all(_lists(case.question, *option) for option in lettered):
        return case.question
    return "\n".join([case.question, *(f"{letter}. {text}" for letter, text in lettered)])


def _lists(question: str, letter: str, text: str) -> bool:
    return any(f"{letter}{mark} {text}" in question for mark in ".):")
