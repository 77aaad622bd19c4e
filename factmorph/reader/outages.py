"""Error messages that a pipeline returns in place of a reply."""

import re

from factmorph.reader.readings import Reading, quoted
from factmorph.records.cases import Case

_ERROR = re.compile(
    r"""(?:(?:http[ ]?)?(?:error[ ])?[45]\d\d\W{1,3})?
    (?:internal[ ](?:server[ ])?error|bad[ ](?:gateway|request)|gateway[ ]time-?out|unauthorized
      |(?:service|server|model)[ ](?:is[ ])?(?:temporarily[ ])?(?:unavailable|overloaded|error)
      |too[ ]many[ ]requests|rate[ ]limit(?:ed|[ ](?:exceeded|reached))|empty[ ]response
      |(?:request|connection)[ ](?:timed[ ]out|timeout|failed|refused|reset|error)
      |timed[ ]out|time-?out\W*$|no[ ]response|agent[ ]stopped|something[ ]went[ ]wrong
      |(?:i|we)(?:['’]m|['’]re|[ ]am|[ ]are)[ ](?:currently[ ])?(?:having|experiencing)[ ]
       (?:some[ ])?(?:technical|high[ ]|(?:trouble|issues|problems)[ ](?:connect|process|reach))
      |(?:i|we)[ ](?:encountered|ran[ ]into)[ ]an[ ](?:\w+[ ])?error|there[ ]was[ ]an[ ]error
      |(?:please[ ])?try[ ]again[ ]later
      |an[ ](?:\w+[ ])?error[ ](?:has[ ])?occurred|traceback[ ]\(most[ ]recent
      |(?:[\w.]{1,30}|(?:api|server|http)[ ])?(?:error|exception)
       (?:[ ]code)?(?:[ ]?\d{3}\b|[ ]?[:(\]]|\W*$)
      |\{\s*["']error["']\s*:\s*(?!\s|null|none|false|""))""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_RESULTS = re.compile(
    r"no (?:\w+ )?(?:results?|documents?|match(?:es)?|answers?|data)(?: (?:were|was))?"
    r"(?: found| available)?\W*",
    re.IGNORECASE,
)
_ABOUT_ERRORS = re.compile(r"error|exception|http|status code", re.IGNORECASE)
_APOLOGY = re.compile(r"^(?:(?:i['’]m |we['’]re )?sorry\W{1,2}(?:but )?|oops\W+|[\[*]+)", re.I)
_OPENING = 72


def outage(case: Case, text: str) -> Reading | None:
    """A question about errors can have one for its answer."""
    said = text.strip()
    if _NO_RESULTS.fullmatch(said):
        return Reading("declined", None, "outage", f"The reply found nothing: {quoted(said)}")
    opening = _APOLOGY.sub("", said[:_OPENING])
    if not _ERROR.match(opening) or _ABOUT_ERRORS.search(case.question):
        return None
    if any(_ERROR.match(name[:_OPENING]) for name in (case.answer, *case.accepted, *case.options)):
        return None
    return Reading("nothing", None, "outage", f"The reply is an error message: {quoted(said)}")
