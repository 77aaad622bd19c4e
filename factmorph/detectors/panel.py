"""Several detectors scoring the same answers, with the cost of each piece of work."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pydantic import JsonValue

from factmorph.batches import batched
from factmorph.detectors.needs import TOP_LOGPROBS, needs_for, shows_inside
from factmorph.detectors.needs.tools import Tools, Workbench
from factmorph.detectors.protocol import Answer, Detector, NoScore, Row
from factmorph.detectors.registry import find_detector
from factmorph.errors import FactmorphError, InvalidInput
from factmorph.harness import Model, Request
from factmorph.harness.calls import AskModel
from factmorph.records.replies import Reply
from factmorph.records.runs import LOG
from factmorph.settings.detectors import DetectorSettings

_BATCH = 128


class Panel:
    """Making one asks nothing, and refuses a detector that the model cannot feed."""

    def __init__(
        self,
        specs: Sequence[str],
        model: Model,
        settings: DetectorSettings | None = None,
        scheduler: str | None = None,
        *,
        is_stored: bool = False,
    ) -> None:
        """Settings that were stored may hold the options of detectors that are not chosen now."""
        self.model, self.settings = model, settings or DetectorSettings()
        self.specs: dict[str, str] = {}
        self.detectors: dict[str, Detector] = {}
        for spec in [specs] if isinstance(specs, str) else specs:
            self._add(spec)
        if not self.detectors:
            raise InvalidInput("Name at least one detector.")
        owned = {name for each in self.detectors.values() for name in each.option_names}
        if not is_stored and (unknown := self.settings.options.keys() - owned):
            choices = f" Theirs are {', '.join(sorted(owned))}." if owned else ""
            raise InvalidInput(f"None of these detectors has the option {min(unknown)}.{choices}")
        attention = any("attention" in each.needs for each in self.detectors.values())
        self._needs = needs_for(model, self.settings, attention=attention)
        self._uses = {name: self._used_by(name) for name in self.detectors}
        used = set().union(*self._uses.values())
        self._order = [need for need in self._needs if need in used]
        self.logprobs = TOP_LOGPROBS if "tokens" in used and "trace" not in used else None
        """What to ask for with each answer, since a server cannot give it afterwards."""
        self._scored = 0
        self._calls: Counter[str] = Counter()
        self._reused: Counter[str] = Counter()
        self._seconds: dict[str, float] = defaultdict(float)
        self._tools = Tools(model, self.settings, scheduler)
        try:
            for need in self._order:
                self._needs[need].opens(self._tools)
        except BaseException:
            self.close()
            raise
        self.second_models = self._tools.second_models

    def prepared(self, answers: Sequence[Answer], ask: AskModel) -> Iterator[Answer]:
        """Each answer, in order, with all that the detectors need."""
        for batch in batched((replace(answer, found={}) for answer in answers), _BATCH):
            for need in self._order:
                self._compute(need, [answer for answer in batch if answer.text], ask)
            self._tools.forget()
            self._scored += len(batch)
            # The masking knows the answer key, which no detector may see.
            yield from (replace(x, request=x.request.without_masking()) for x in batch)

    def row(self, prepared: Answer) -> Row:
        return {name: self._score(name, prepared) for name in self.detectors}

    def workings(self, name: str, prepared: Answer) -> JsonValue:
        try:
            return self.detectors[name].workings(prepared) if prepared.text else None
        except NoScore:
            return None
        except Exception as error:
            return {"error": f"{type(error).__name__}: {error}"}

    def score(self, answers: Sequence[Answer], ask: AskModel) -> list[Row]:
        return list(map(self.row, self.prepared(answers, ask)))

    def costs(self, name: str) -> dict[str, tuple[float, float | None]]:
        """Calls and seconds for one answer, by piece of work."""
        pieces = (*sorted(self._uses[name]), f"{name} itself")
        return {piece: (self._calls[piece] / self._scored, self._time(piece)) for piece in pieces}

    def close(self) -> None:
        self._tools.close()

    def _time(self, piece: str) -> float | None:
        """Stored replies take no time. A few count as long as the others, and many as unknown."""
        stored = self._reused[piece] / max(self._calls[piece], 1)
        return None if stored > 0.5 else self._seconds[piece] / (1 - stored) / self._scored

    def _add(self, spec: str) -> None:
        name, kind = find_detector(spec)
        spec = spec if spec.startswith("python:") else name
        if self.specs.setdefault(name, spec) != spec:
            raise InvalidInput(f"Two detectors are named {name}. Rename one class.")
        try:
            self.detectors[name] = kind(self.model, self.settings)
        except FactmorphError:
            raise
        except Exception as error:  # A user's detector can raise anything.
            raise InvalidInput(f"{spec} cannot be made: {type(error).__name__}: {error}") from error

    def _used_by(self, name: str) -> set[str]:
        needs = {"trace" if need == "attention" else need for need in self.detectors[name].needs}
        for need in needs - self._needs.keys():
            known = ", ".join(self._needs)
            raise InvalidInput(
                f"{self.specs[name]} needs {need!r}. Choose from {known}, attention."
            )
        unavailable = f"{name} is unavailable: {self.model.info.spec}"
        if self.model.info.spec.startswith(LOG) and not all(map(self._needs_no_model, needs)):
            raise InvalidInput(f"{unavailable} is a log, which cannot be asked. Leave {name} out.")
        if "trace" in needs and not shows_inside(self.model):
            raise InvalidInput(f"{unavailable} is no local hf: decoder. Leave the detector out.")
        if needs & {"tokens", "self_check"} and not self.model.gives_logprobs:
            raise InvalidInput(
                f"{unavailable} gives no logprobs. Leave the detector out. ngram needs none."
            )
        for need in reversed(self._needs):
            if need in needs:
                needs.update(self._needs[need].rests_on)
        return needs

    def _needs_no_model(self, need: str) -> bool:
        """Whether it can be had without asking the tested model, which is the default helper."""
        if need.startswith("llm_rating"):
            return self.settings.helper is not None
        if need == "family":
            return not self.settings.ask_families
        return need.startswith(("passages", "bert_rating", "nli_finding", "claims", "m_votes"))

    def _compute(self, need: str, answers: Sequence[Answer], ask: AskModel) -> None:
        def counted(
            model: Model, requests: Iterable[tuple[int, Request]]
        ) -> Iterator[tuple[int, Reply]]:
            for key, reply in ask(model, requests):
                self._calls[need] += 1
                self._reused[need] += reply.cached
                yield key, reply

        for answer in answers:
            for earlier in self._needs[need].rests_on:
                if isinstance(answer.found[earlier], NoScore):
                    answer.found[need] = answer.found[earlier]
        ready = [answer for answer in answers if need not in answer.found]
        bench = Workbench(self.model, self.settings, self._tools, counted)
        started = time.perf_counter()
        try:
            values = self._needs[need].compute(ready, bench)
        except NoScore as why:
            values = [why] * len(ready)
        for answer, value in zip(ready, values, strict=True):
            answer.found[need] = value
        self._seconds[need] += time.perf_counter() - started

    def _score(self, name: str, answer: Answer) -> float | str:
        if not answer.text:
            return "the answer is empty"
        started = time.perf_counter()
        try:
            score = float(self.detectors[name].score(answer))
        except NoScore as why:
            return str(why)
        except Exception as error:  # A user's detector can raise anything.
            return f"{type(error).__name__}: {error}"
        finally:
            self._seconds[f"{name} itself"] += time.perf_counter() - started
        return score if math.isfinite(score) else f"the score is {score}"
