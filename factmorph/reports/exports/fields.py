"""What the layouts take from a case."""

from factmorph.records.cases import Case
from factmorph.records.runs import RunSettings
from factmorph.runs.prompts import INSTRUCTIONS, request_for
from factmorph.settings.asking import DEFAULT_TEMPLATE

_DEFAULTS = RunSettings(model="", prompt_template=DEFAULT_TEMPLATE, instructions=INSTRUCTIONS)


def prompt(case: Case) -> str:
    """The prompt that `factmorph run` would send by default."""
    return request_for(case, _DEFAULTS).prompt


def tags(case: Case) -> dict[str, str]:
    """The fields to group and filter by. Intervals are honest only if clustered by `family`."""
    return {
        "family": case.family,
        "variant": case.variant,
        "form": case.form,
        "category": case.category,
        "reasoning": case.reasoning,
    }
