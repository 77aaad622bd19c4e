"""A case becomes a request: its question, word for word, inside a template."""

from collections.abc import Iterable
from itertools import takewhile

from factmorph.errors import InvalidInput
from factmorph.harness.model import Model, ModelInfo, Request
from factmorph.oracles.masking import CaseMasking
from factmorph.records.cases import Case
from factmorph.records.forms import FORMS
from factmorph.records.runs import RunSettings
from factmorph.settings import flag_of
from factmorph.settings.asking import PLACEHOLDER, Prompting, placeholders_in
from factmorph.terminal import clipped, one_line

# Without leave to decline, a forced guess would be counted as a hallucination.
INSTRUCTIONS = {form: f"{x.instruction} If you do not know, say so." for form, x in FORMS.items()}

_LIST_THE_FACTS = (
    "After the answer, give the facts that you used as a numbered list, one short sentence each."
)
INSTRUCTIONS_WITH_REASONS = {form: f"{x} {_LIST_THE_FACTS}" for form, x in INSTRUCTIONS.items()}


def settings_for(
    prompting: Prompting, model: ModelInfo, *, with_reasons: bool = False
) -> RunSettings:
    if with_reasons and "instruction" not in placeholders_in(prompting.template):
        raise InvalidInput(
            "--with-reasons asks for them in {instruction}. Add that to the prompt template."
        )
    return RunSettings(
        model=model.spec,
        endpoint=model.endpoint,
        weights=model.weights,
        options=model.settings,
        prompt_template=prompting.template,
        instructions=INSTRUCTIONS_WITH_REASONS if with_reasons else INSTRUCTIONS,
        **prompting.model_dump(exclude={"template"}),
    )


def settings_sent(settings: RunSettings, model: Model) -> RunSettings:
    """The settings after what the model's server has refused so far."""
    sent = model.as_sent(settings)
    if (options := model.settings_as_sent()) != model.info.settings:
        sent = sent.model_copy(update={"options": options})
    refused = {name: value for name, value in settings if value != getattr(sent, name)}
    return sent.model_copy(update={"asked": refused | settings.asked})


def require_sent(prompting: Prompting, model: ModelInfo, *, stem: str = "") -> None:
    """Refuse a given setting that would not reach the model. `stem` opens its flag."""
    is_function = model.spec.startswith("python:")
    for name in model.unsent(prompting):
        value = getattr(prompting, name)
        # The seed has other uses, such as a hunt's, and a function may well be greedy already.
        is_harmless = name == "seed" or (is_function and (name, value) == ("temperature", 0))
        if is_harmless or name not in prompting.model_fields_set:
            continue
        fix = "Leave it out."
        if is_function:
            fix = "A function gets only the prompt, so set it there and leave it out here."
        elif model.spec.startswith("http:"):
            fix = f'Put "{{{name}}}" where its body takes that, or leave the setting out.'
        raise InvalidInput(f"{flag_of(stem + name)} would not reach {model.spec}. {fix}")


def require_taken(cases: Iterable[Case], settings: RunSettings, model: Model) -> None:
    """Refuse before the first call a case whose history or columns the model cannot take."""
    for case in cases:
        request = request_for(case, settings).without_masking()
        try:
            model.require_takes(request)
            if request.history:
                model.render(request)  # A chat template may refuse these turns.
        except InvalidInput as refusal:
            question = clipped(one_line(case.question), 60)
            raise InvalidInput(f'"{question}" ({case.qid}) cannot be asked. {refusal}') from None


def request_for(
    case: Case, settings: RunSettings, repeat: int = 0, *, refusals: tuple[str, ...] = ()
) -> Request:
    """Its reply is masked with the verdict kept. `refusals` are those of the reader to come."""
    values = {"question": _in_full(case), "instruction": settings.instructions[case.form]}
    # Most chat models take one system prompt, and any model can be given that.
    opening = [turn.content for turn in takewhile(lambda x: x.role == "system", case.history)]
    system = "\n\n".join(filter(None, [settings.system, *opening])) if opening else settings.system
    return Request(
        prompt=PLACEHOLDER.sub(
            lambda match: values.get(match[1] or match[2], match[0]), settings.prompt_template
        ),
        system=system,
        history=case.history[len(opening) :],
        columns=case.columns,
        sample=repeat,
        masking=CaseMasking(case, refusals),
        **settings.decoding(),
    )


def _in_full(case: Case) -> str:
    return "\n\n".join(filter(None, (case.passage, _with_options(case))))


def _with_options(case: Case) -> str:
    """A generated choice lists its options in the question. A user's own may leave that to us."""
    lettered = case.lettered_options.items()
    if all(_lists(case.question, *option) for option in lettered):
        return case.question
    return "\n".join([case.question, *(f"{letter}. {text}" for letter, text in lettered)])


def _lists(question: str, letter: str, text: str) -> bool:
    return any(f"{letter}{mark} {text}" in question for mark in ".):")
