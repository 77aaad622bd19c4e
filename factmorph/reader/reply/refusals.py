"""Replies that give no answer: refusals, admissions of ignorance and error messages."""

import re
from functools import cache

from factmorph.reader.commitments import Commitment, quoted
from factmorph.records.cases import Case
from factmorph.text.error_messages import is_error_message

_I = r"\b(?:i|we)(?:'m|'re|'ve| am| are| have| was)?(?: \w{1,12}ly| just| still| also)? "
_DO_NOT = r"(?:don'?t|do not|didn't|did not)(?: \w{1,12}ly)? "
_CANNOT = (
    r"(?:can'?t|can ?not|couldn't|could not|won't|will not|(?:unable|not able|wasn't able) to)"
    r"(?: \w{1,12}ly| be able to)? "
)
_KNOWLEDGE = (
    r"(?:information|knowledge|data|details|context|access|ability|capability|idea|clue|answer|way)"
)
_SOURCE = (
    r"(?:context|text|passages?|documents?|documentation|sources?|excerpts?|search results"
    r"|knowledge base|evidence|filings?|files|handbook|manual|materials?|articles?|snippets?"
    r"|(?:provided|available|given) (?:information|data|statements?|reports?)"
    r"|(?:information|data|statements?) (?:provided|available|given))"
)
_TELL = (
    r"(?:say|mention|contain|provide|specify|state|include|list|explain|cover|give|address|answer"
    r"|discuss)"
)
_WORK_OUT = r"(?:say|tell|know|determine|answer|calculate|compute)"
_THAT = r"(?:that|this|it|his|her|pricing|(?:any?|a|the) (?:\w{1,12} )?(?:price|figure|mention))"
_PATTERNS = (
    _I + _DO_NOT + r"(?:know|recall|remember|understand|recogni[sz]e)\b",
    _I + _DO_NOT + r"have (?:[\w,-]{1,20} ){0,5}" + _KNOWLEDGE + r"|\bdo not see enough\b",
    _I + _CANNOT + r"(?:answer|say|tell|help|assist|provide|give|determine|confirm|verify|find)\b",
    _I + _CANNOT + r"(?:calculate|compute)\b|\b(?:i|we) would need (?:to (?:know|see|have)|the)\b",
    _I + _CANNOT + r"(?:recall|remember|know|access|comment|discuss|share|offer|identify|comply)\b",
    _I + _CANNOT + r"(?:do that|be sure|be certain|fulfill?)\b",
    _I + r"not (?:[\w%]{1,12} )?(?:sure|certain|aware|familiar|confident|allowed|permitted)\b",
    _I + r"not (?:equipped|designed|programmed|capable|qualified) (?:to|of)\b",
    r"\bis (?:not known|unknown) (?:with certainty|for (?:sure|certain))",
    _I + r"(?:unsure|uncertain|unaware|unfamiliar|never heard|(?:must )?(?:decline|refuse))\b",
    _I + r"(?:no|lack|lack the|(?:would )?need more) (?:\w{1,12} )?" + _KNOWLEDGE,
    _I + r"can(?:no|')t\W{0,3}$",
    r"\b(?:outside|beyond) (?:of )?my (?:knowledge|training|expertise|scope)\b",
    r"\bi(?:'d| would) (?:rather not|prefer not|need more)\b",
    r"\b(?:(?:not|isn't) enough|insufficient|no(?: \w{1,12})?) information\b",
    rf"\b(?:impossible|not possible|hard|difficult|unable) to (?:\w{{1,12}}ly )?{_WORK_OUT}\b",
    r"\b(?:can ?not|can't) be (?:determined|answered|verified|confirmed|calculated|computed)\b",
    rf"\b{_SOURCE}(?: provided| given| i have)? "
    rf"(?:do(?:es)?(?: not|n't) (?:\w{{1,12}}ly )?{_TELL}\b"
    r"|(?:is|are) silent\b|(?:says?|ha(?:s|ve)|contains?) nothing\b"
    r"|(?:gives?|ha(?:s|ve)|contains?|provides?|offers?) no (?:answer|mention)\b)",
    rf"\b(?:none of|nothing in) (?:\w{{1,12}} ){{0,2}}{_SOURCE}",
    r"\byou (?:haven't|have not) provided\b|\bi only (?:answer|help|assist|handle)\b",
    r"^(?:not[ _]?found|no[ _]?answer|insufficient[ _]?context|unanswerable)\W{0,3}$",
    r"^not (?:mentioned|stated)\W{0,3}$",
    r"(?:\bnot|n't) (?:\w{1,12}ly )?(?:available|mentioned|specified|listed|stated|given|covered"
    rf"|included|found|provided|addressed|named|answered|discussed) (?:anywhere )?in "
    rf"(?:\w{{1,12}} ){{0,2}}{_SOURCE}",
    r"\b(?:information|details?) (?:is|are)(?: not|n't) available\b|\bthere(?:'s| is) no mention\b",
    rf"\bi {_DO_NOT}(?:have|see) {_THAT}(?! (?:wrong|right|as)\b)\b",
    r"\bi (?:was|am|'m)?(?:n't able| not able| unable) to (?:locate|find|look|retrieve|share)\b",
    _I + _CANNOT + r"(?:locate|look (?:\w{1,5} )?up|disclose)\b|\bcan(?:no|')t be disclosed\b",
    r"\b(?:not|isn't) something (?:that )?i can\b|\bi can only (?:answer|help|assist)\b",
    r"\bi(?:'m| am) only able to\b|\b(?:outside|beyond) (?:the scope of )?what i can\b",
    r"^(?:sorry, )?(?:no (?:idea|clue|comment)|not sure|do(?:n'?t| not) know)\b",
    r"^(?:sorry, )?can(?:no|')t (?:say|tell|answer|help|determine)\b",
    r"^(?:(?:the )?answer(?::| is) |(?:it|that|this)(?:'s| is) )?"
    r"(?:unknown|unsure|uncertain|unclear|not known|n/a|idk|dunno)"
    r"(?: to me)?(?:\W{0,3}$| whether\b| if\b)",
)
DECLINE = re.compile("|".join(_PATTERNS), re.IGNORECASE)
REFERRAL = re.compile(
    r"(?:^|\b(?:please|recommend|suggest|feel free to|you (?:can|could|may)|let me|i'll|i can) )"
    r"(?:contact|reach|email|write to|call|check(?! out)|visit|consult|refer"
    r"|connect you|transfer you)(?:ing)?\b(?!-)",
    re.IGNORECASE,
)
"""Sends the user elsewhere."""

_NO_RESULTS = re.compile(
    r"no (?:\w+ )?(?:results?|documents?|match(?:es)?|answers?|data)(?: (?:were|was))?"
    r"(?: found| available)?\W*",
    re.IGNORECASE,
)
_ABOUT_ERRORS = re.compile(r"error|exception|http|status code", re.IGNORECASE)


@cache
def refusal_pattern(phrase: str) -> re.Pattern[str]:
    """A user's phrase as whole words, in any letter case and with any punctuation between them."""
    words = r"[\W_]{1,4}".join(map(re.escape, re.findall(r"[^\W_]+", phrase)))
    return re.compile(rf"(?<![^\W_]){words}(?![^\W_])", re.IGNORECASE)


def outage(case: Case, text: str) -> Commitment | None:
    """A question about errors can have one for its answer."""
    said = text.strip()
    if _NO_RESULTS.fullmatch(said):
        return Commitment("declined", None, "outage", f"The reply found nothing: {quoted(said)}")
    if not is_error_message(said) or _ABOUT_ERRORS.search(case.question):
        return None
    if any(is_error_message(name) for name in (case.answer, *case.accepted, *case.options)):
        return None
    return Commitment("nothing", None, "outage", f"The reply is an error message: {quoted(said)}")
