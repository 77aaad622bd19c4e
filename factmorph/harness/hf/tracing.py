"""Reading finished answers back into an `hf:` model, to see inside it."""

from collections.abc import Iterator, Sequence

from factmorph.errors import BrokenRun, FactmorphError, InvalidInput
from factmorph.harness.checkpoints import cause
from factmorph.harness.hf.model import HuggingFaceModel
from factmorph.harness.model import Model, Request
from factmorph.harness.replies import opens_thinking
from factmorph.harness.traces import Trace, Transcript
from factmorph.records.replies import Reply

_BATCH_TOKENS = 1536


def why_untraceable(model: Model) -> str | None:
    if not isinstance(model, HuggingFaceModel):
        return f"{model.info.spec} does not show its hidden states; only a local hf: model does"
    if model.config.is_encoder_decoder:
        return f"{model.info.spec} is an encoder-decoder, and only decoders are looked into"
    return None


def traceable(model: Model) -> HuggingFaceModel:
    if why := why_untraceable(model):
        raise InvalidInput(f"{why}. Name another model.")
    assert isinstance(model, HuggingFaceModel)
    return model


def trace(
    model: Model, exchanges: Sequence[tuple[Request, Reply]], *, attention: bool = False
) -> Iterator[tuple[int, Trace | str]]:
    """Give each exchange's index with its trace, or with why it has none, in any order."""
    local = traceable(model)
    context = local.context_length()
    transcripts: dict[int, Transcript] = {}
    for index, (request, reply) in enumerate(exchanges):
        transcript = transcript_of(local, request, reply)
        if not reply.text.strip() or not 0 < transcript.start < len(transcript.ids):
            yield index, "the prompt or the answer is empty"
        elif context and len(transcript.ids) > context:
            yield index, f"it has {len(transcript.ids):,} tokens; the context is {context:,}"
        else:
            transcripts[index] = transcript
    for batch in _batches(transcripts, local.options.batch_size):
        yield from zip(batch, _read(local, [transcripts[i] for i in batch], attention), strict=True)


def transcript_of(model: HuggingFaceModel, request: Request, reply: Reply) -> Transcript:
    """The ids of the prompt and reply together, so that the seam is tokenized as it was written."""
    prompt = model.render(request)
    if reply.thinking:
        opening = "" if opens_thinking(prompt) else "<think>\n"
        prompt += f"{opening}{reply.thinking}\n</think>\n\n"
    if reply.tokens:
        answer = "".join(token.text for token in reply.tokens).rstrip()
    else:
        runs_on = not model.tokenizer.is_chat and not prompt[-1:].isspace()
        answer = " " * runs_on + reply.text.strip()
    alone, ids = model.tokenizer.encode(prompt), model.tokenizer.encode(prompt + answer)
    pairs = enumerate(zip(alone, ids, strict=False))
    return Transcript(tuple(ids), next((i for i, (a, b) in pairs if a != b), len(alone)))


def _batches(transcripts: dict[int, Transcript], batch_size: int | None) -> Iterator[list[int]]:
    batch: list[int] = []
    # Longest first: if memory is short, that shows at once.
    for index in sorted(transcripts, key=lambda index: -len(transcripts[index].ids)):
        batch.append(index)
        if len(batch) >= (batch_size or _BATCH_TOKENS // len(transcripts[batch[0]].ids)):
            yield batch
            batch = []
    if batch:
        yield batch


def _read(model: HuggingFaceModel, batch: list[Transcript], attention: bool) -> list[Trace | str]:
    from factmorph.harness.hf.internals import read_batch

    try:
        return read_batch(model.network, batch, model.tokenizer.pieces, attention=attention)
    except FactmorphError:
        raise
    except Exception as error:  # An architecture that we have never met can raise anything.
        raise BrokenRun(
            f"{model.info.spec} failed while reading answers back ({cause(error)}). "
            "Try a smaller --batch-size or a newer transformers."
        ) from error
