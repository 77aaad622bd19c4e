"""Replies that were logged elsewhere. They stand in for a model that cannot be asked."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.harness import Model, ModelInfo, Request
from factmorph.records.cases import Case
from factmorph.records.replies import Reply
from factmorph.records.runs import LOG
from factmorph.tables.repeats import FirstSeen
from factmorph.terminal import printable

CANNOT_BE_ASKED = "The replies come from a log, which cannot be asked again."


class Log(Model):
    """Its `weights` are a digest of the replies, so that a changed log resumes no run."""

    gives_contexts = takes_history = True

    def __init__(self, spec: str) -> None:
        super().__init__(ModelInfo(spec=spec, sends=()))
        self._replies = FirstSeen()

    @classmethod
    def of(cls, path: Path, column: str) -> "Log":
        return cls(printable(f"{LOG}{path.name}:{column}"))

    def filled_from(self, rows: Iterable[tuple[Case, Reply]]) -> Iterator[Case]:
        """Pass the cases on, and keep their replies."""
        digest, total, empty = hashlib.sha256(), 0, 0
        for case, reply in rows:
            self._replies.earlier(case.qid, line := reply.model_dump_json(exclude_defaults=True))
            digest.update(line.encode())
            total, empty = total + 1, empty + (not reply.text)
            yield case
        if empty == total:
            raise InvalidInput(
                f"Every reply in {self.info.spec.removeprefix(LOG)} is empty. Name another column, "
                "or ask a model with --model in place of --column reply=NAME."
            )
        if empty:
            self.note(f"{empty:,} of the {total:,} logged replies are empty.")
        self.info = self.info.model_copy(update={"weights": digest.hexdigest()[:16]})

    def reply_to(self, qid: str) -> Reply:
        return Reply.model_validate_json(self._replies[qid])

    def complete(self, requests: Sequence[Request], timeout: float) -> Iterable[tuple[int, Reply]]:
        raise InvalidInput(CANNOT_BE_ASKED)

    def close(self) -> None:
        self._replies.close()
