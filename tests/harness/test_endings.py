"""Why a reply ended, where its server says so more than once."""

import pytest

from factmorph.harness.endings import Ending, ending_of


@pytest.mark.parametrize(
    ("reasons", "ending"),
    [
        (["stopstop"], Ending()),
        (["STOPSTOPSTOP"], Ending()),
        (["lengthlength"], Ending("length")),
        (["not_finished", "not_finished", "eos_token", ""], Ending()),
        (["not_finished", "max_tokens"], Ending("length")),
        (["not_finished", "not_finished"], Ending("length", "not_finished")),
        (["tool_calls", "OTHER"], Ending("length", "OTHER")),
        (["length", "stop"], Ending("length")),
    ],
)
def test_a_repeated_or_interim_reason_does_not_cut_a_whole_reply(reasons, ending):
    assert ending_of(reasons) == ending
