"""The hidden states that SAPLMA and MIND classify, for one answer and for a training set."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from factmorph.detectors.whitebox.artefacts import Arrays, read_tensors, require_same
from factmorph.detectors.whitebox.examples import Example
from factmorph.errors import InvalidInput
from factmorph.harness.model import Request
from factmorph.harness.traces import Floats, Trace
from factmorph.records.base import short_hash
from factmorph.records.probes import FeatureInfo, Maker, ProbeMethod

Hashes = NDArray[np.uint64]

METHODS: tuple[ProbeMethod, ...] = ("saplma", "mind")


@dataclass(frozen=True, eq=False)
class Features:
    """One method's training set, a row an example."""

    model: Maker
    layer: int
    sources: tuple[str, ...]
    rows: Floats
    false: NDArray[np.bool_]
    entities: Hashes
    prompts: Hashes


def features_of(found: Trace, method: ProbeMethod, layer: int) -> Floats:
    if method == "saplma":
        return np.array(found.last_token[layer])
    return np.concatenate([found.last_token[1:].mean(0), found.answer_mean])


def prompt_hash(request: Request) -> int:
    return int(short_hash(request.prompt), 16)


def tabulate(
    examples: Sequence[Example], traces: Iterable[tuple[int, Trace | str]], layer: int
) -> tuple[Arrays, Counter[str]]:
    """Both methods' features, and how many examples had none, by reason."""
    rows: dict[int, list[Floats]] = {}
    failed: Counter[str] = Counter()
    for index, found in traces:
        if isinstance(found, Trace):
            rows[index] = [features_of(found, method, layer) for method in METHODS]
        else:
            failed[found] += 1
    if not rows:
        raise InvalidInput(f"The model could read no example: {failed.most_common(1)[0][0]}.")
    order = sorted(rows)
    kept = [examples[index] for index in order]
    return {
        **{method: np.stack([rows[i][at] for i in order]) for at, method in enumerate(METHODS)},
        "false": np.array([example.false for example in kept]),
        "entities": np.array([int(short_hash(e.entity), 16) for e in kept], dtype=np.uint64),
        "prompts": np.array([prompt_hash(example.request) for example in kept], dtype=np.uint64),
    }, failed


def read_features(
    paths: Sequence[Path], method: ProbeMethod, like: Features | None = None
) -> Features:
    """Join files, which must be of one model and layer: those of `like`, if it is given."""
    names = (method, "false", "entities", "prompts")
    files = [read_tensors(path, FeatureInfo, names, "features") for path in paths]
    first = like or files[0][0]
    for path, (info, _) in zip(paths, files, strict=True):
        require_same(path, info.model, first.model, "weights")
        if method == "saplma" and info.layer != first.layer:
            raise InvalidInput(
                f"{path} holds layer {info.layer}, and the others layer {first.layer}. "
                "Make them with the same --layer."
            )
    sources = tuple(source for info, _ in files for source in info.sources)
    joined = (np.concatenate([arrays[name] for _, arrays in files]) for name in names)
    return Features(first.model, first.layer, sources, *joined)
