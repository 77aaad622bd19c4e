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
        ("<seed:think>No?</seed:think>Yes.", "Yes.", "No?"),
        ("◁think▷No?◁/think▷Yes.", "Yes.", "No?"),
        ("<|begin_of_thought|>No?<|end_of_thought|><|begin_of_solution|>Yes.", "Yes.", "No?"),
        ("<|START_THINKING|>No?<|END_THINKING|><|START_RESPONSE|>Y<|END_RESPONSE|>", "Y", "No?"),
        ("<|channel>thought\nNo?<channel|>Yes.", "Yes.", "No?"),
        ("<|channel|>analysis<|message|>No?<|end|><|channel|>final<|message|>Yes.", "Yes.", "No?"),
        ("analysisWe guess no.assistantfinalYes.", "Yes.", "We guess no."),
        ("analysisWe guess no", "", "We guess no"),
        ("analysisId", "analysisId", ""),
        ("No?\n[BEGIN FINAL RESPONSE]\nYes.\n[END FINAL RESPONSE]", "Yes.", "No?"),
        ("Thinking...\nNo?\n...done thinking.\n\nYes.", "Yes.", "No?"),
        ("Thinking...\nYes.", "Thinking...\nYes.", ""),
        ("Here is my thought process: No? Here is my response: Yes.", "Yes.", "No?"),
        ("Here is my thought process: so yes.", "Here is my thought process: so yes.", ""),
    ],
)
def test_drafts_are_set_apart(raw, text, thinking):
    assert separate_thinking(raw) == (text, thinking)
