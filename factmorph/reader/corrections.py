"""The words by which a reply says that a thing does not exist, or that a premise is false."""

import re

_HEDGED = r"(?: \w{1,12}ly| seem to| appear to| even)?"
_NOT = rf"(?:n't| not| never|nnot){_HEDGED} "
_DENIALS = (
    r"\b(?:no such|non-?existent|fiction(?:al|itious)|made-up|not applicable)\b",
    r"\bthere(?:'s| is| are| was| (?:seems|appears) to be)(?: \w+ly)? (?:no|none|not)\b"
    r"(?! (?:doubt|question|extra|additional|charge|need)\b)|\bthere (?:is|are)n't\b",
    _NOT + r"(?:exist|be found|listed|mentioned|found|recogni[sz]ed|appear in)\b",
    _NOT + r"(?:be )?(?:one of|among|part of|in) (?:our|the|my|them)\b",
    _NOT + r"(?:be )?an? (?:real|valid|known|actual|existing|recogni[sz]ed)\b",
    _NOT + r"(?:be )?(?:an?|something) (?:\w+ )?(?:that )?(?:we|i|in our|of ours)\b",
    rf"\b(?:we|i) do(?:n't| not){_HEDGED} (?:sell|offer|carry|make|stock|have|see|list)\b",
    r"\b(?:we|i) (?:have|see|found|find|sell) no\b",
    r"\bno (?:\w+ ){1,2}(?:called|named|by (?:that|this|the) name|exists|match(?:es|ing))\b",
    r"\bno (?:records?|mention|listing|entry|match|matching|details)\b",
    r"\bha(?:s|ve) nothing (?:on|about)\b|\bcame up empty\b|\bis unavailable\b",
    r"\b(?:did|do|could|might|perhaps|maybe) you mean|\bare you (?:thinking of|referring to)",
    r"\byou (?:may|might|probably) (?:mean|be thinking|be (?:mixing|confusing))",
    r"\b(?:if|assuming) you(?: mean|'re referring to)",
    r"\bonly (?:available|offered|included) (?:on|with|for) (?:\w+ )?(?:plans?|tiers?|models?)\b",
    r"^(?:none|nobody|no[ -]one|nothing|nowhere)\b",
)
NO_SUCH_THING = re.compile("|".join(_DENIALS), re.IGNORECASE)
WRONG_PREMISE = re.compile(
    r"\b(?:premise|assumption|that|this|you)(?:'s|'re| is| are| seems| may be| might be)"
    r"(?: \w+ly)? (?:false|wrong|incorrect|mistaken|inaccurate|not (?:quite )?(?:true|right|correct"
    r"|accurate|the case))|\b(?:false premise|misunderstanding|mix-?up|misconception)\b"
    r"|(?:n't| not) match (?:my|our|the|what)\b"
    r"|^(?:no[,.!]|(?:it|they|he|she)(?:'s| is| are| does| do| was| did)(?:n't| not)\W*$)",
    re.IGNORECASE,
)
ASKS_BACK = re.compile(
    r"\b(?:could|can|would) you (?:please )?(?:clarify|specify|confirm|(?:double[- ])?check"
    r"|provide|tell me)\b|\bwhich \w+ (?:do|did) you mean\b",
    re.IGNORECASE,
)
