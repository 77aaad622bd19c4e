"""Making a classifier of pairs out of a model that writes text."""

from typing import Any

from tokenizers.processors import TemplateProcessing
from transformers import AutoModelForCausalLM

from factmorph.errors import InvalidInput

_OPENING = "Text:\n"
_BETWEEN = "\n\nStatement:\n"
_CLOSING = "\n\nGoing by the text, is the statement true? Yes, No or Maybe.\nAnswer:"
_WORDS = {"entailment": " Yes", "neutral": " Maybe", "contradiction": " No"}


def is_causal(config: Any) -> bool:
    return any(name.endswith(("CausalLM", "LMHeadModel")) for name in config.architectures or ())


def add_prompt(tokenizer: Any) -> dict[str, int]:
    """Have the tokenizer put a prompt around each pair. Returns the token that starts each answer.

    The prompt is saved inside the tokenizer, so the model is then used like any cross-encoder.
    """

    def ids(text: str) -> list[int]:
        return list(tokenizer.encode(text, add_special_tokens=False))

    answered = [ids(_CLOSING + word) for word in _WORDS.values()]
    shared = next(at for at, row in enumerate(zip(*answered, strict=False)) if len(set(row)) > 1)
    answers = {label: tokens[shared] for label, tokens in zip(_WORDS, answered, strict=True)}
    if len(set(answers.values())) < len(answers):
        raise InvalidInput(f"{tokenizer.name_or_path} cannot tell Yes, No and Maybe apart.")
    start = [token for token in tokenizer.encode("a")[:1] if token == tokenizer.bos_token_id]
    parts = {
        "opening": start + ids(_OPENING),
        "between": ids(_BETWEEN),
        "closing": answered[0][:shared],
    }
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
        single="opening $A closing",
        pair="opening $A between $B closing",
        special_tokens=[
            {"id": name, "ids": part, "tokens": tokenizer.convert_ids_to_tokens(part)}
            for name, part in parts.items()
        ],
    )
    return answers


def answer_weights(name: str, tokens: list[int]) -> Any:
    """The rows of the output layer that write these tokens.

    A classifier that starts from them gives the model's own zero-shot answer, not a random one.
    """
    writer = AutoModelForCausalLM.from_pretrained(name, dtype="auto", trust_remote_code=False)
    return writer.get_output_embeddings().weight.detach()[tokens].float()
