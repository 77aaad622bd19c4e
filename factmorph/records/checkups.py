"""What `doctor` found."""

from typing import Literal

from factmorph.records.base import Record


class Finding(Record):
    name: str
    status: Literal["ok", "absent", "broken"]
    """What is absent is needed for some jobs only. What is broken is there, and does not work."""
    detail: str
    fix: str | None = None


class Checkup(Record):
    findings: tuple[Finding, ...]

    @property
    def healthy(self) -> bool:
        return all(finding.status != "broken" for finding in self.findings)
