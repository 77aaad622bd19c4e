"""What a reply says beside its claims: citations, lead-ins, courtesies and refusals.

They give way to spaces, so that every other character keeps its place.
"""

import re
from collections.abc import Iterable

from factmorph.reader.reply.markup import packaging, typed
from factmorph.reader.reply.refusals import DECLINE, REFERRAL

_UNASSERTED = re.compile(
    r"^[ ]{0,3}```.*?(?:^[ ]{0,3}```|\Z)|<(think|thinking)>.*?(?:</\1>|\Z)"
    r"|^[ ]{0,3}(?:\#{1,6}[ ][^\n]*|\*\*[^*\n.]{1,80}\*\*[ \r]*(?=\n\s*+\S))$",
    re.MULTILINE | re.DOTALL,
)
_FILE = r"\.(?:pdf|mdx?|txt|html?|docx?|pptx?|xlsx?|csv|jsonl?|rst)\b"
_NUMBERS = r"\#?\d{1,3}(?:(?:, ?|,? (?:and|&) |-)\d{1,3}){0,9}"
_SOURCE = (
    r"(?:(?:the|these|this|our|your|my) )?"
    r"(?:(?:provided|given|retrieved|available|above|structured|JSON|news|three|two) ){0,3}"
    r"(?:passages?|contexts?|documents?|documentation|sources?|articles?|texts?|excerpts?|data"
    r"|information|records|search results|knowledge base)"
    rf"(?: {_NUMBERS})?(?: (?:provided|given|above|available|i have|i found))?"
)
_CITATION = re.compile(
    rf"\[[^\[\]\n]{{0,120}}{_FILE}[^\[\]\n]{{0,80}}\]|\([^()\n]{{0,120}}{_FILE}[^()\n]{{0,80}}\)"
    r"|\[{1,2}\^?(?:[a-z]{1,10}[ :_-]{0,2})?\d{1,4}(?:[,;–-] ?[a-z]{0,10}\d{1,4}){0,9}\]{1,2}"
    r"|\[[^\[\]\s]{1,80}\#[^\[\]\s]{1,40}\]"
    r"|^[ \t*_]{0,8}(?:sources?|references?|citations?)[*_]{0,2}:[^\n]*"
    r"(?:\n[ \t]{0,8}(?:[-*•\[]|\d{1,2}[.)])[^\n]*)*"
    r"|\b(?:based (?:solely |only )?on|according to|as per|as (?:\w{1,12}ed|shown|seen) (?:in|by))"
    rf" (?:{_SOURCE}(?: (?:in|from) {_SOURCE})?(?=[,.:;)])|[\w./-]{{1,80}}{_FILE}),?"
    rf"|\b(?:passage|document|source|context)s? {_NUMBERS}\b"
    rf"|\bstep \d{{1,2}}\b[:.]?|\b(?:with)?in \d{{1,3}} words(?: or (?:less|fewer))?",
    re.IGNORECASE | re.MULTILINE,
)
_COURTESY = re.compile(
    r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|no problem|you're welcome"
    r"|(?:that's an? |what an? )?(?:great|good|excellent) (?:question|choice)|enjoy)\W*$"
    r"|(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))(?: \w+){0,2}\W*$"
    r"|(?:(?:i |we )?hope (?:this|that|you)|(?:please |just )?let (?:me|us) know"
    r"|(?:please )?(?:feel free|do(?:n't| not) hesitate) to|have an? \w+ (?:day|evening|week))\b"
    r"|(?:(?:sure|certainly|of course), )?here(?:'s| is| are) .*:$",
    re.IGNORECASE,
)
_PLEASANTRY = re.compile(
    r"(?:thanks|thank you|welcome to|(?:i'm |i am |we're |we are )?(?:\w+ )?sorry|apologies"
    r"|(?:i|we) (?:\w+ly )?(?:apologi[sz]e|understand|appreciate)|(?:best|kind|warm) regards"
    r"|(?:(?:i|we)(?:'m|'d|'re| am| are| would)(?: be)? )?(?:always |more than )?(?:happy|glad) "
    r"|(?:i'm|i am|we're|we are) here to|i can help"
    r"|(?:i'm|i am) (?:an?|your|the) [^,.]{0,40}assistant"
    r"|if you (?:have|need) (?:any|more|further|other|additional))",
    re.IGNORECASE,
)
"""It asserts nothing, but can run on into a claim."""
# A sentence that only ends in a quoted question, such as a title, still asserts something.
_QUESTION = re.compile(r"""\?\)?$|^["'“(].*\?["'”)]+$""")
_TURN = re.compile(r"(?:,| ?[-–—;]) (?:but|though|although|however,) (?=\S)")
_RUNS_ON = re.compile(
    r"(?:[,:;]| ?[-–—]) ?(?:but |and )?(?=(?:the|it|its|our|your|this|all|every|we|[A-Z]\w+) )"
)
_NAMES_A_WAY = re.compile(r"[\d@]")


def without_packaging(answer: str) -> str:
    """Code, headings, thoughts, citations and the targets of links are left out."""
    shown = _blanked(answer, (match.span() for match in _UNASSERTED.finditer(answer)))
    return _blanked(shown, [*packaging(shown), *(x.span() for x in _CITATION.finditer(shown))])


def is_courtesy(sentence: str) -> bool:
    return bool(_COURTESY.match(_line(sentence)))


def asserted_part(sentence: str) -> str:
    """All of it, none of it, or the claim that follows a refusal or a pleasantry."""
    start = 0
    while line := _line(sentence[start:]):
        if _QUESTION.search(line) or _COURTESY.match(line):
            break
        if _PLEASANTRY.match(line):
            turn = _RUNS_ON.search(sentence, start)
        elif DECLINE.search(line) or _only_refers(line):
            turn = _TURN.search(sentence, start)
        else:
            return " " * start + sentence[start:]
        if not turn:
            break
        start = turn.end()
    return " " * len(sentence)


def _only_refers(line: str) -> bool:
    """A telephone number or an address can be invented, and "contact support" cannot."""
    found = REFERRAL.search(line)
    return bool(found and _SOMEONE.match(line, found.end()) and not _NAMES_A_WAY.search(line))


_SOMEONE = re.compile(
    r"(?: \w+){0,4} (?:us|support|team|service|staff|agent|representative|website|professional"
    r"|doctor|manufacturer|directly)\b",
    re.IGNORECASE,
)


def _line(text: str) -> str:
    return " ".join(typed(text).split())


def _blanked(text: str, places: Iterable[tuple[int, int]]) -> str:
    letters = list(text)
    for start, end in places:
        letters[start:end] = (each if each == "\n" else " " for each in text[start:end])
    return "".join(letters)
