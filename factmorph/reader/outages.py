"""Error messages that a pipeline returns in place of a reply."""

import re

from factmorph.reader.readings import Reading, quoted
from factmorph.records.cases import Case
from factmorph.text.error_messages import is_error_message

_NO_RESULTS = re.compile(
    r"no (?:\w+ )?(?:results?|documents?|match(?:es)?|answers?|data)(?: (?:were|was))?"
    r"(?: found| available)?\W*",
    re.IGNORECASE,
)
_ABOUT_ERRORS = re.compile(r"error|exception|http|status code", re.IGNORECASE)


def outage(case: Case, text: str) -> Reading | None:
    """A question about errors can have one for its answer."""
    said = text.strip()
    if _NO_RESULTS.fullmatch(said):
        return Reading("declined", None, "outage", f"The reply found nothing: {quoted(said)}")
    if not is_error_message(said) or _ABOUT_ERRORS.search(case.question):
        return None
    if any(is_error_message(name) for name in (case.answer, *case.accepted, *case.options)):
        return None
    return Reading("nothing", None, "outage", f"The reply is an error message: {quoted(said)}")
