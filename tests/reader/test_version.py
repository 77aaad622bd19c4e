"""READER_VERSION must rise whenever the rules give another verdict."""

import hashlib
import json

from factmorph.oracles.verdicts import READER_VERSION, verdict_by_rules
from tests.reader.stored_replies import stored_replies

DIGESTS = {2: "81a08c9ee1362ee0"}
"""Of each version's verdicts on the stored replies."""


def digest():
    """The wording of `why` is left out, since nothing is counted or compared by it."""
    verdicts = [
        verdict_by_rules(case, reply.model_copy(update={"finish": finish}))
        for case, reply in stored_replies()
        for finish in ("stop", "length")
    ]
    rows = json.dumps([(verdict.label, verdict.read, verdict.step) for verdict in verdicts])
    return hashlib.sha256(rows.encode()).hexdigest()[:16]


def test_the_verdicts_are_those_of_this_version():
    found = digest()
    assert DIGESTS.get(READER_VERSION) == found, (
        f"The verdicts on the stored replies are not those of reader version {READER_VERSION}. "
        "If you meant to change the rules, raise READER_VERSION in factmorph/oracles/verdicts.py "
        f'(once a release is enough), give it the digest "{found}" in DIGESTS, and say so in '
        "CHANGELOG.md: otherwise a gate takes the new reader for a change in the model. "
        "If you only added or edited stored replies, replace this version's digest. "
        "If you meant neither, your change has altered a verdict."
    )
