"""Fine-tuning verifiers: an NLI model, and BERT-FV's classifier."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from factmorph.api.files import Paths, paths_of
from factmorph.benchmarks.nli_pairs import PairReader
from factmorph.benchmarks.unifact.bert_data import PASSAGES, read_training_data
from factmorph.encoders.tuning.examples import Example, Split, drawn, hold_out
from factmorph.encoders.tuning.folders import creating
from factmorph.errors import InvalidInput, require_extra
from factmorph.files import StrPath
from factmorph.records.tuning import Mode, Tuned, fingerprint
from factmorph.runs.progress import Progress
from factmorph.settings.asking import DEFAULT_NLI_MODEL
from factmorph.settings.papers import BertTuning, Tuning, TuningPlan
from factmorph.terminal import printable

DEFAULT_ENCODER = "google-bert/bert-base-uncased"

_LONGEST_PAIR = 512
"""All that `EntailmentModel` reads."""


def tune_nli(
    data: Paths,
    *,
    output: StrPath,
    base: str = DEFAULT_NLI_MODEL,
    tuning: Tuning | None = None,
    validation: StrPath | None = None,
    test: StrPath | None = None,
    limit: int | None = None,
    corpus: StrPath | None = None,
    sentences: int = 3,
    label_order: Sequence[str] = (),
    device: str | None = None,
    encoding: str = "utf-8",
    progress: bool = False,
) -> Tuned:
    """Fine-tune a cross-encoder or a causal model into the folder `output`, as an NLI model.

    A file holds MultiNLI, SciFact's claims, or a table of premise, hypothesis and label. SciFact's
    premises are the best `sentences` of each abstract. The epoch is chosen on `validation`, or else
    on a share of `data`, and `test` is only measured. `limit` draws from each of the three.
    """
    paths, plan = paths_of(data, limit), tuning or Tuning()
    if plan.max_length > _LONGEST_PAIR:
        raise InvalidInput(f"NLI models read at most {_LONGEST_PAIR} tokens. Lower --max-length.")
    with creating(Path(output)) as folder:
        reader = PairReader(Path(corpus) if corpus else None, sentences, label_order, encoding)
        given = [pair for path in paths for pair in reader.read(path)]
        validating, testing = (
            drawn(reader.read(Path(path)), limit, plan.seed) if path else ()
            for path in (validation, test)
        )
        left_out = reader.left_out
        validating = _apart(validating, testing, left_out)
        apart = drawn(_apart(given, [*validating, *testing], left_out), limit, plan.seed)
        split = Split(apart, validating) if validation else _hold_out(apart, plan)
        split = split._replace(test=testing)
        return _tune(base, None, plan, split, paths, left_out, device, progress, folder)


def tune_bert(
    data: Paths,
    *,
    output: StrPath,
    mode: Mode = "question_only",
    base: str = DEFAULT_ENCODER,
    tuning: Tuning | None = None,
    limit: int | None = None,
    device: str | None = None,
    encoding: str = "utf-8",
    progress: bool = False,
) -> Tuned:
    """Train BERT-FV's classifier into the folder `output`, on what `make_bert_data` wrote.

    `mode` chooses the passages: "question_only" for fv_BERT_Q, or "question_answer" for fv_BERT_QA.
    `base` is the encoder to start from, and `limit` draws from the examples.
    """
    if mode not in PASSAGES:
        raise InvalidInput(f"{mode!r} is no retrieval mode. Give {' or '.join(PASSAGES)}.")
    paths, left_out = paths_of(data, limit), Counter[str]()
    plan = BertTuning(**(tuning.given() if tuning else {}))
    with creating(Path(output)) as folder:
        given = [x for path in paths for x in read_training_data(path, mode, encoding, left_out)]
        split = _hold_out(drawn(given, limit, plan.seed), plan)
        return _tune(base, mode, plan, split, paths, left_out, device, progress, folder)


def _apart(
    pairs: Sequence[Example], held: Sequence[Example], left_out: Counter[str]
) -> Sequence[Example]:
    def key(pair: Example) -> tuple[str, str]:
        return fingerprint(" ".join(pair.evidence)), fingerprint(pair.claim)

    taken = set(map(key, held))
    kept = [pair for pair in pairs if key(pair) not in taken] if taken else pairs
    if pairs and not kept:
        raise InvalidInput("Every pair is also in a held-out file. Name files that differ.")
    left_out["it is also in a held-out file"] += len(pairs) - len(kept)
    return kept


def _hold_out(examples: Sequence[Example], plan: TuningPlan) -> Split:
    return hold_out(examples, plan.validation_share, plan.seed)


def _tune(
    base: str,
    mode: Mode | None,
    plan: TuningPlan,
    split: Split,
    paths: Sequence[Path],
    left_out: Counter[str],
    device: str | None,
    progress: bool,
    folder: Path,
) -> Tuned:
    require_extra("local", "torch", "transformers", "peft", needed_for="Fine-tuning")
    from factmorph.encoders.tuning.job import Job
    from factmorph.harness.hf.hardware import choose_hardware

    hardware = choose_hardware(device, None)
    job = Job(
        base=base.removeprefix("hf:"),
        mode=mode,
        plan=plan,
        device=hardware.device,
        dtype=hardware.dtype,
        sources=[printable(path.name) for path in paths],
        progress=Progress(progress),
        left_out=left_out,
    )
    return job.run(split, folder)
