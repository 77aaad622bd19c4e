import pytest

from factmorph.text.thinking import separate_thinking


@pytest.mark.parametrize(
    ("raw", "text", "thinking"),
    [
        (" Yes. ", " Yes. ", ""),
        ("<think>No?</think>\n\nYes.", "Yes.", "No?"),
        ("No?</think>Yes.", "Yes.", "No?"),
        ("<think>It is surely Yes", "", "It is surely Yes"),
        ("<think>a</think>Yes.<think>b</think>", "Yes.", "a\nb"),
        ("[THINK]No?[/THINK]Yes.", "Yes.", "No?"),
    ],
)
def test_drafts_are_set_apart(raw, text, thinking):
    assert separate_thinking(raw) == (text, thinking)
