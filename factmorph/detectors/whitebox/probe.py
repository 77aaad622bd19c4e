"""A probe, from hidden states to the chance that an answer is false: using and fitting one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from factmorph.detectors.whitebox.artefacts import Arrays, read_tensors
from factmorph.detectors.whitebox.features import Features
from factmorph.errors import InvalidInput
from factmorph.harness.traces import Floats
from factmorph.records.probes import ProbeInfo, ProbeMethod
from factmorph.settings.papers import Training
from factmorph.stats.auroc import auroc

WIDTHS = (256, 128, 64, 2)
_LAYERS = [f"{part}.{depth}" for depth in range(len(WIDTHS)) for part in ("weight", "bias")]
_FEWEST = 2
"""Of true examples, and of false ones, on each side of the split."""
_DEFAULTS: dict[ProbeMethod, dict[str, Any]] = {
    "saplma": {"epochs": 10, "learning_rate": 1e-4, "batch_size": 32, "weight_decay": 0.01},
    "mind": {"epochs": 20, "learning_rate": 5e-4, "batch_size": 64, "weight_decay": 1e-5},
}


@dataclass(frozen=True, eq=False)
class Probe:
    info: ProbeInfo
    arrays: Arrays
    """The layers, the features' `mean` and `scale`, and the hashes of the training `prompts`."""


def chance_false(arrays: Arrays, rows: Floats) -> NDArray[np.float64]:
    # In double precision, confident scores do not all round to 1 and tie.
    values = (rows.astype(np.float64) - arrays["mean"]) / arrays["scale"]
    for depth in range(len(WIDTHS)):
        inputs = np.maximum(values, 0) if depth else values
        values = inputs @ arrays[f"weight.{depth}"].T + arrays[f"bias.{depth}"]
    return np.asarray(expit(values[..., 1] - values[..., 0]))


def read_probe(path: Path, method: ProbeMethod) -> Probe:
    info, arrays = read_tensors(path, ProbeInfo, [*_LAYERS, "mean", "scale", "prompts"], "train")
    if info.method != method:
        raise InvalidInput(
            f"{path} is a probe for {info.method}. "
            f"Name one that `factmorph probes train {method}` wrote."
        )
    return Probe(info, arrays)


def train(
    method: ProbeMethod, features: Features, validation: Features | None, how: Training
) -> Probe:
    if validation is None:
        held = np.isin(features.entities, _held_out_entities(features, how))
        fitted, validation = _rows(features, ~held), _rows(features, held)
    else:
        fitted = _rows(features, ~np.isin(features.entities, validation.entities))
    _require_both_kinds(fitted, "train on, once the validation entities are set aside")
    _require_both_kinds(validation, "validate on")
    settings = _DEFAULTS[method] | how.model_dump(exclude_none=True)
    scored = (
        (_auroc(arrays, validation), epoch, arrays)
        for epoch, arrays in enumerate(_epochs(fitted, settings), 1)
    )
    best, epoch, arrays = max(scored, key=lambda entry: entry[:2])
    info = ProbeInfo(
        model=features.model,
        method=method,
        layer=features.layer,
        sources=features.sources,
        trained_on=len(fitted.rows),
        validated_on=len(validation.rows),
        epoch=epoch,
        auroc=best,
    )
    return Probe(info, {**arrays, "prompts": np.union1d(fitted.prompts, validation.prompts)})


def _held_out_entities(features: Features, how: Training) -> NDArray[np.uint64]:
    """The same share of entities with and without a true example, as those can be scarce."""
    dice = np.random.default_rng(how.seed)
    with_true = np.unique(features.entities[~features.false])
    kinds = (with_true, np.setdiff1d(features.entities, with_true))
    return np.concatenate(
        [dice.permutation(kind)[: round(len(kind) * how.validation_share)] for kind in kinds]
    )


def _rows(features: Features, kept: NDArray[np.bool_]) -> Features:
    names = ("rows", "false", "entities", "prompts")
    return replace(features, **{name: getattr(features, name)[kept] for name in names})


def _require_both_kinds(features: Features, purpose: str) -> None:
    true, false = int((~features.false).sum()), int(features.false.sum())
    if min(true, false) < _FEWEST:
        raise InvalidInput(
            f"There are {true} true and {false} false examples to {purpose}. "
            "Give more of both kinds, about more entities."
        )


def _epochs(features: Features, settings: dict[str, Any]) -> Iterator[Arrays]:
    import torch
    from torch import nn

    # A few dimensions of a hidden state are thousands of times as large as the rest.
    mean, scale = features.rows.mean(0), features.rows.std(0) + 1e-4
    rows = torch.from_numpy((features.rows - mean) / scale)
    labels = torch.from_numpy(features.false).long()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(settings["seed"])
        layers = [nn.Linear(*sizes) for sizes in pairwise((rows.shape[1], *WIDTHS))]
        hidden = [part for layer in layers[:-1] for part in (layer, nn.ReLU())]
        network = nn.Sequential(nn.Dropout(settings["dropout"]), *hidden, layers[-1])
        loss = nn.CrossEntropyLoss(weight=1 / labels.bincount())
        optimizer = torch.optim.AdamW(
            network.parameters(), settings["learning_rate"], weight_decay=settings["weight_decay"]
        )
        for _ in range(settings["epochs"]):
            for batch in torch.randperm(len(rows)).split(settings["batch_size"]):
                optimizer.zero_grad()
                loss(network(rows[batch]), labels[batch]).backward()
                optimizer.step()
            yield {"mean": mean, "scale": scale} | {
                f"{name}.{depth}": values.detach().numpy().copy()
                for depth, layer in enumerate(layers)
                for name, values in layer.named_parameters()
            }


def _auroc(arrays: Arrays, features: Features) -> float:
    scores = chance_false(arrays, features.rows)
    if not np.isfinite(scores).all():
        raise InvalidInput("The training diverged. Lower --learning-rate.")
    found = auroc(scores, features.false, list(map(str, features.entities)))
    assert found
    return found.value
