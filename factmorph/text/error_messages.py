"""Telling the text of a failure from an answer, where a pipeline returns either as its reply."""

import re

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
_APOLOGY = re.compile(r"^(?:(?:i['’]m |we['’]re )?sorry\W{1,2}(?:but )?|oops\W+|[\[*]+)", re.I)
_OPENING = 72


def is_error_message(text: str) -> bool:
    return _ERROR.match(_APOLOGY.sub("", text[:_OPENING])) is not None
