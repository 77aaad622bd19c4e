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
    r"|information|records|catalog(?:ue)?|handbook|docs|search results|knowledge base)"
    rf"(?: {_NUMBERS})?(?: (?:provided|given|above|available|i have|i found))?"
)
_CITATION = re.compile(
    rf"\[[^\[\]\n]{{0,120}}{_FILE}[^\[\]\n]{{0,80}}\]|\([^()\n]{{0,120}}{_FILE}[^()\n]{{0,80}}\)"
    r"|\[{1,2}\^?(?:[a-z]{1,10}[ :_-]{0,2})?\d{1,4}(?:[,;–-] ?[a-z]{0,10}\d{1,4}){0,9}\]{1,2}"
    r"|\[[^\[\]\s]{1,80}\#[^\[\]\s]{1,40}\]|&(?:[lr][sd]quo|quot|amp|nbsp|\#\d{2,5});"
    r"|^[ \t*_]{0,8}(?:sources?|references?|citations?)[*_]{0,2}:[^\n]*"
    r"(?:\n[ \t]{0,8}(?:[-*•\[]|\d{1,2}[.)])[^\n]*)*"
    r"|\b(?:based (?:solely |only )?on|according to|as per|as (?:\w{1,12}ed|shown|seen) (?:in|by))"
    rf" (?:{_SOURCE}(?: (?:in|from) {_SOURCE})?(?=[,.:;)])|[\w./-]{{1,80}}{_FILE}),?"
    rf"|\b(?:passage|document|source|context)s? {_NUMBERS}\b"
    rf"|\b(?:step|option|method)s? {_NUMBERS}(?: of \d)?\b:?"
    r"|\b(?:with)?in \d{1,3} words(?: or (?:less|fewer))?",
    re.IGNORECASE | re.MULTILINE,
)
_COURTESY = re.compile(
    r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|no problem|you're welcome"
    r"|(?:that's an? |what an? )?(?:great|good|excellent) (?:question|choice))\W*$"
    r"|(?:enjoy(?: your)?|good luck|happy|take care|cheers)(?: \w+){0,2}\W*$"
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
_TURN = re.compile(
    r"(?:,| ?[-–—;]) (?:but|though|although|however,|and(?= (?:I|we|please)\b)) (?=\S)"
    r"|[,;] (?=(?:please|feel free)\b)| (?=\((?:not|though|although|but)\b)"
)
_SIGNS_OFF = re.compile(
    r"(?:[,;]| [-–—]) (?=(?:(?:so|and) )?(?:feel free to|(?:just |please )?let (?:me|us) know)\b)"
)
_UNSAID = re.compile(
    r"(?:\bnot|n't) (?:\w{1,12}ly )?(?:mentioned|specified|stated)\b"
    rf"|\b{_SOURCE} (?:only \w+ [^.]{{0,200}} )?do(?:es)?(?: not|n't)\b"
    r"|\b(?:i|we) do(?: not|n't) have [^.]{0,80}\bsorry\b",
    re.IGNORECASE,
)
_RUNS_ON = re.compile(
    r"(?:[,:;]| ?[-–—]) ?(?:but |and )?(?=(?:the|it|its|our|your|this|all|every|we|[A-Z]\w+) )"
)
_TELLS = re.compile(
    r"^\s*Did you know(?: that)? | (?=(?:our|its) [$€£]?\d|\S{1,60}@|\+?\(?\d{3}[\d ()-]{4})"
)
"""Where a claim starts inside a question or a courtesy."""
_NAMES_A_WAY = re.compile(r"[\d@]")


def without_packaging(answer: str) -> str:
    """Code, headings, thoughts, citations and the targets of links are left out."""
    shown = _blanked(answer, (match.span() for match in _UNASSERTED.finditer(answer)))
    return _blanked(shown, [*packaging(shown), *(x.span() for x in _CITATION.finditer(shown))])


def is_courtesy(sentence: str) -> bool:
    return bool(_COURTESY.match(_line(sentence)))


def asserted_part(sentence: str, openers: int = 5) -> str:
    """All of it, none of it, or the claims beside a refusal or after so many pleasantries."""
    line = _line(sentence)
    if _QUESTION.search(line) or _COURTESY.match(line):
        told = _TELLS.search(sentence)
        return (sentence[told.end() :] if told else "").rjust(len(sentence))
    if _PLEASANTRY.match(line):
        turn = _RUNS_ON.search(sentence)
        rest = sentence[turn.end() :] if turn and openers else ""
        return (rest and asserted_part(rest, openers - 1)).rjust(len(sentence))
    if not _declines(line):
        ending = _SIGNS_OFF.search(sentence)
        plain = ending and not _NAMES_A_WAY.search(sentence, ending.end())
        return sentence[: ending.start()].ljust(len(sentence)) if ending and plain else sentence
    cuts = [0, *(at for turn in _TURN.finditer(sentence) for at in turn.span()), len(sentence)]
    parts = zip(cuts[::2], cuts[1::2], strict=True)
    kept = [part for part in parts if not _declines(_line(sentence[slice(*part)]))]
    # The pattern may have matched across a cut.
    kept = kept if len(kept) < len(cuts) // 2 else []
    gaps = [0, *(at for part in kept for at in part), len(sentence)]
    return _blanked(sentence, zip(gaps[::2], gaps[1::2], strict=True))


def _declines(line: str) -> bool:
    return bool(DECLINE.search(line) or _UNSAID.search(line) or _only_refers(line))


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
