"""One fine-tuning, from examples to a saved model with its figures before and after."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from factmorph.encoders.entailment import KNOWN_PAIRS, Entailment
from factmorph.encoders.speedups import skip_unused_work
from factmorph.encoders.tuning.encoding import Encoded, encode_answer, encode_pair, predict
from factmorph.encoders.tuning.examples import Example, Split, groups_of
from factmorph.encoders.tuning.folders import INFO, seen_by
from factmorph.encoders.tuning.loop import Progress, epochs, trained_weights
from factmorph.encoders.tuning.networks import Start
from factmorph.encoders.windows import ClaimTooLong
from factmorph.errors import InvalidInput
from factmorph.files import write_text
from factmorph.quiet import quietly
from factmorph.records.tuning import Figures, HeldOut, Mode, Tuned, fingerprint
from factmorph.settings.papers import TuningPlan
from factmorph.stats import difference
from factmorph.stats.auroc import auroc
from factmorph.stats.classification import accuracy, confusion, macro_f1

_VERDICTS = ("correct", "hallucinated")


Rows = Sequence[Sequence[float]]
"""Each label's probability, for each example."""


class _Part(NamedTuple):
    examples: list[Example]
    encoded: list[Encoded]


class _Outcome(NamedTuple):
    weights: dict[str, Any]
    epoch: int
    history: list[Figures]
    before: list[Rows]
    after: list[Rows]


@dataclass
class Job:
    base: str
    mode: Mode | None
    """None tunes an NLI model."""
    plan: TuningPlan
    device: str
    dtype: str
    """What 4-bit layers compute in."""
    sources: Sequence[str]
    progress: Progress
    left_out: Counter[str] = field(default_factory=Counter)

    def run(self, split: Split, folder: Path) -> Tuned:
        start = Start(self.base, _VERDICTS if self.mode else Entailment._fields, self.plan)
        self._settle(start)
        earlier = seen_by(self.base)
        training = self._encode(start, split.training, "train on")
        held = [self._encode(start, split.validation, "validate on")]
        held += [self._encode(start, split.test, "test on")] if split.test else []
        with torch.random.fork_rng():
            torch.manual_seed(self.plan.seed)
            try:
                outcome = self._train(start, training, held)
            except torch.OutOfMemoryError:
                raise InvalidInput(
                    f"{self.device} ran out of memory. Try --4bit, or a smaller --batch or model."
                ) from None
            network = start.merged(outcome.weights)
        validation, *test = (
            compared(part.examples, before, after, start.labels, training.examples, earlier)
            for part, before, after in zip(held, outcome.before, outcome.after, strict=True)
        )
        seen = {fingerprint(each.claim) for each in (*training.examples, *held[0].examples)}
        tuned = Tuned(
            base=self.base,
            mode=self.mode,
            plan=self.plan,
            new_head=start.new_head,
            sources=tuple(self.sources),
            trained_on=dict(sorted(Counter(each.label for each in training.examples).items())),
            left_out=+self.left_out,
            epochs=tuple(outcome.history),
            epoch=outcome.epoch,
            validation=validation,
            test=test[0] if test else None,
            misjudges=() if self.mode else _misjudged(start, network),
            seen=tuple(sorted(seen | earlier)),
        )
        with quietly():
            network.save_pretrained(folder)
            start.tokenizer.save_pretrained(folder)
        write_text(folder / INFO, tuned.model_dump_json(indent=2) + "\n")
        return tuned

    def _settle(self, start: Start) -> None:
        if self.mode and (start.causal or start.tokenizer.sep_token is None):
            raise InvalidInput(f"{self.base} is no encoder. Name one, such as bert-base-uncased.")
        four_bit = self.plan.four_bit
        if four_bit is None:
            four_bit = start.causal and self.device.startswith("cuda") and self.plan.rank > 0
        if four_bit and not self.plan.rank:
            raise InvalidInput("4-bit weights can be tuned only with LoRA. Give --rank 1 or more.")
        settled = {"four_bit": four_bit, "max_length": start.max_length}
        self.plan = self.plan.model_copy(update=settled)

    def _encode(self, start: Start, examples: Sequence[Example], purpose: str) -> _Part:
        part, teaching = _Part([], []), purpose == "train on"
        for example in examples:
            evidence = (teaching and example.clearer_evidence) or example.evidence
            try:
                part.encoded.append(
                    encode_answer(start.tokenizer, example.claim, example.answer, evidence)
                    if self.mode
                    else encode_pair(start.tokenizer, " ".join(evidence), example.claim)
                )
                part.examples.append(example)
            except ClaimTooLong:
                self.left_out[f"it does not fit in {start.max_length:,} tokens"] += 1
        present = {example.label for example in part.examples}
        # A label that is never taught would be unlearned. A held-out file may lack one.
        if len(present) < (len(start.labels) if teaching else 2):
            lacking = " or ".join(label for label in start.labels if label not in present)
            too_long = len(examples) - len(part.examples)
            raise InvalidInput(
                f"There is no {lacking} example to {purpose}, among {len(part.examples):,}. "
                + (
                    f"{too_long:,} more do not fit in {start.max_length:,} tokens. "
                    * (too_long > 0)
                )
                + "Give more of each label."
            )
        return part

    def _train(self, start: Start, training: _Part, held: list[_Part]) -> _Outcome:
        network = start.trainable(self.device, self.dtype if self.plan.four_bit else None)
        skip_unused_work(network.get_base_model() if self.plan.rank else network)

        def rows(part: _Part) -> Rows:
            return predict(network, start.tokenizer, part.encoded)

        count = sum(len(part.examples) for part in held)
        self.progress.say(f"Measuring the starting point on {count:,} held-out examples.")
        before, history = list(map(rows, held)), list[Figures]()
        columns = [start.labels.index(example.label) for example in training.examples]
        for epoch in epochs(
            network, start.tokenizer, training.encoded, columns, self.plan, self.progress
        ):
            validated = rows(held[0])
            found = figures(held[0].examples, validated, start.labels)
            name = "AUROC" if self.mode else "macro-F1"
            self.progress.say(f"Epoch {epoch}: {name} {found.merit:.3f} in validation.")
            if all(found.merit >= earlier.merit for earlier in history):
                best = (trained_weights(network), epoch, validated)
            history.append(found)
        weights, epoch, validated = best
        network.load_state_dict(weights, strict=False)
        return _Outcome(weights, epoch, history, before, [validated, *map(rows, held[1:])])


def _misjudged(start: Start, network: Any) -> tuple[str, ...]:
    encoded = [[dict(start.tokenizer(*pair, truncation=True))] for pair in KNOWN_PAIRS]
    found = likeliest(predict(network, start.tokenizer, encoded), start.labels)
    return tuple(
        label for label, said in zip(Entailment._fields, found, strict=True) if said != label
    )


def figures(examples: Sequence[Example], rows: Rows, labels: Sequence[str]) -> Figures:
    """How well a classifier labels held-out examples."""
    gold, said = [example.label for example in examples], likeliest(rows, labels)
    matrix, area = confusion(gold, said, sorted(set(gold))), None
    if len(labels) == 2:
        scores = np.array([row[1] for row in rows], dtype=float)
        area = auroc(scores, np.array(gold) == labels[1], groups_of(examples))
    return Figures(
        accuracy=accuracy(matrix), macro_f1=macro_f1(matrix), auroc=area.value if area else None
    )


def compared(
    held: Sequence[Example],
    before: Rows,
    after: Rows,
    labels: Sequence[str],
    training: Sequence[Example],
    seen_by_base: Set[str],
) -> HeldOut:
    [(commonest, _)] = Counter(example.label for example in training).most_common(1)
    known = {source for example in training for source in example.sources}
    said = zip(held, likeliest(before, labels), likeliest(after, labels), strict=True)
    change = difference(
        (group, first == example.label, last == example.label)
        for group, (example, first, last) in zip(groups_of(held), said, strict=True)
    )
    assert change
    return HeldOut(
        examples=len(held),
        sharing_a_source=sum(not known.isdisjoint(example.sources) for example in held),
        seen_by_base=sum(fingerprint(example.claim) in seen_by_base for example in held),
        majority=figures(held, [[label == commonest for label in labels]] * len(held), labels),
        before=figures(held, before, labels),
        after=figures(held, after, labels),
        accuracy_change=change,
    )


def likeliest(rows: Rows, labels: Sequence[str]) -> list[str]:
    return [labels[max(range(len(row)), key=row.__getitem__)] for row in rows]
