"""Which facts, cases and model a job works on, and what its gate requires."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import ValidationInfo, field_validator

from factmorph.errors import InvalidInput
from factmorph.settings import Setting, Settings, setting
from factmorph.settings.asking import DEFAULT_EMBEDDER

CEILING = 5000
"""The most cases that a table gives without -n."""
ALPHA = 0.05
MAX_UNSCORED = 0.02
_MOST_HUNTED = 100_000

SUITE = Setting("The cases: JSON Lines, or a table.", "SUITE", "suite", typed=Path, positional=True)
MODEL = Setting(
    "The model under test: hf:NAME, ollama:NAME, openai:NAME, vllm:NAME, http:FILE or "
    "python:MODULE:FUNCTION.",
    "SPEC",
    "model",
    typed=str,
    everyday=True,
)
ORACLE = Setting(
    "A calibration, to estimate for cases that have no answer.", "FILE", "oracle", typed=Path
)
KEYLESS = Setting(
    "Allow cases without an answer. Their replies are checked against the model's contexts.",
    "",
    "keyless",
    typed=bool,
)
DETECTORS = Setting(
    "Score the answers with these detectors, or with python:MODULE:CLASS.",
    "A,B",
    "detectors",
    typed=list[str],
    everyday=True,
    key=False,
)
LIMIT = Setting(
    "Ask only the first N cases, in whole families.",
    "N",
    "limit",
    typed=int,
    everyday=True,
    key=False,
)
BASELINE = Setting(
    "A baseline file, or a run folder to compare with.",
    "PATH",
    "baseline",
    typed=Path,
    everyday=True,
)


class FactFiles(Settings):
    heading: ClassVar[str] = "The facts"

    facts: tuple[Path, ...] = setting(
        (),
        "A fact base, a table, a document or a folder of documents. Repeatable: tables that share "
        "an id are joined. By default, the starter facts.",
        "FILE",
        everyday=True,
    )
    relations: Path | None = setting(
        None, "Your own relations and their wordings, in TOML.", "FILE", everyday=True
    )
    rules: Path | None = setting(None, "Your own Prolog rules.", "FILE.pl", everyday=True)
    exclude: tuple[Path, ...] = setting(
        (), "A table of facts to strike. Repeatable.", "FILE", everyday=True, key=False
    )

    @field_validator("facts", "exclude", mode="before")
    @classmethod
    def _one_file_will_do(cls, given: object) -> object:
        return [given] if isinstance(given, str | PathLike) else given or ()


ENCODING = Setting("The encoding of text files that are not UTF-8, such as cp1252.", "NAME")


class Sources(FactFiles):
    encoding: str = setting("utf-8", ENCODING.help, "NAME", everyday=True, key=False)
    date_order: Literal["dmy", "mdy"] | None = setting(
        None, "How to read a date such as 03/04/2020.", "dmy|mdy", everyday=True, key=False
    )
    sheet: tuple[str, ...] = setting(
        (), "Read this sheet of a workbook, and no other. Repeatable.", "NAME", everyday=True
    )
    name_column: tuple[str, ...] = setting(
        (), "The column that names a table's rows. Repeatable.", "NAME", everyday=True
    )
    columns: tuple[str, ...] = setting(
        (), "Ask these columns of a table, and no others.", "A,B", everyday=True
    )


FIELDS = (
    *("question", "answer", "reply", "contexts", "accepted", "rivals", "options", "index"),
    *("history", "passage", "unanswerable", "false_premise", "form"),
    *("qid", "family", "category", "reasoning"),
)
"""What a column of a question set can be named as."""
NamedColumns = Mapping[str, str] | Sequence[str]
"""Headings by field, or texts such as "question=Frage"."""


class SuiteReading(Settings):
    """How a file of your own questions is read. `column` has the heading of each field."""

    heading: ClassVar[str] = "Your own questions"

    column: dict[str, str] = setting(
        {},
        "The column of the question, the answer or another field. With reply=NAME, logged replies "
        "are judged and no model is asked. Repeatable.",
        "FIELD=NAME",
        typed=list[str],
        everyday=True,
    )
    date_order: Literal["dmy", "mdy"] | None = setting(
        None, "How to read an answer such as 03/04/2020.", "dmy|mdy"
    )

    @field_validator("column", mode="before")
    @classmethod
    def _by_field(cls, given: Any) -> dict[str, str]:
        if isinstance(given, Mapping):
            given = [f"{field}={name}" for field, name in given.items()]
        named: dict[str, str] = {}
        for pair in [given] if isinstance(given, str) else given or ():
            typed, is_pair, name = map(str.strip, str(pair).partition("="))
            field = typed.lower().replace("-", "_")
            if field not in FIELDS or not is_pair or (field == "question" and not name):
                raise InvalidInput(
                    f"--column takes FIELD=NAME, not {pair!r}. FIELD is one of {', '.join(FIELDS)}."
                )
            if named.setdefault(field, name) != name:
                raise InvalidInput(f"--column names two columns for the {field}. Keep one.")
        if named.get("reply") and named["reply"].casefold() == named.get("answer", "").casefold():
            raise InvalidInput("--column names one column as both the answer and the reply.")
        return named


class Wikimedia(Settings):
    """Each can also come from the variable with its name, such as FACTMORPH_CONTACT."""

    heading: ClassVar[str] = "Reaching Wikimedia"

    contact: str = setting(
        "", "Your email or web address. Wikimedia requires it.", "ADDRESS", everyday=True
    )
    sparql_url: str | None = setting(None, "The query service.", "URL")
    wikidata_url: str | None = setting(None, "Wikidata's api.php.", "URL")
    wikipedia_url: str | None = setting(None, "English Wikipedia's api.php.", "URL")


class Hunting(FactFiles):
    """How many `calls` to spend near a run's failures, and the files that its suite came from."""

    heading: ClassVar[str] = "Looking into failures"

    calls: int = setting(
        ..., "Spend N more calls on fresh cases near the failures.", "N", name="hunt", key=False
    )

    @field_validator("calls")
    @classmethod
    def _fit_a_family_and_memory(cls, calls: int) -> int:
        if not 2 <= calls <= _MOST_HUNTED:
            raise InvalidInput(f"--hunt takes 2 to {_MOST_HUNTED:,} calls, not {calls:,}.")
        return calls


class Reasons(Settings):
    """How the facts that a model lists are read and compared with the evidence.

    With no `embedder`, phrases match by their words alone.
    """

    heading: ClassVar[str] = "Looking into failures"

    extractor: Literal["entities", "stanza", "corenlp"] = setting(
        "entities", "What reads the reasons: entities, stanza or corenlp.", "NAME", key=False
    )
    embedder: str | None = setting(
        DEFAULT_EMBEDDER,
        "The sentence embedder that matches reasons, and serves any detectors; or none.",
        "NAME",
        key=False,
        read=lambda x: None if x.lower() == "none" else x,
    )
    corenlp_url: str | None = setting(None, "The server of that extractor.", "URL", key=False)


def _share(help: str, **how: Any) -> Any:
    return setting(None, help, "X", **how)


def check_share(name: str, value: float) -> float:
    if not 0 <= value <= 1:
        raise InvalidInput(f"{name} is {value:g}. Give a share from 0 to 1, such as 0.8 for 80%.")
    return value


class Checks(Settings):
    """What a gate requires, besides a baseline."""

    heading: ClassVar[str] = "What the gate requires"

    allow_breaks: int = setting(0, "Let this many facts break.", "N", ge=0, everyday=True)
    alpha: float = setting(ALPHA, "The rate of false alarms, over all tests together.", "X")
    detect_drop: float | None = _share("Exit 4 unless a drop in accuracy this large would show.")
    shared_cases: bool = setting(
        False, "If the suites differ, compare the cases that they share.", everyday=True
    )
    min_accuracy: float | None = _share("Fail below this share, such as 0.8.", everyday=True)
    max_hallucination_rate: float | None = _share("Fail above this share.", everyday=True)
    min_consistency: float | None = _share("Fail if a smaller share of related answers agree.")
    max_flagged_rate: float | None = _share("Fail if the oracle flags more of the keyless replies.")
    max_oracle_score: float | None = _share("Fail above the oracle's mean score of X.")
    max_unsupported_rate: float | None = _share(
        "Fail if more of the replies seem to say what their contexts do not."
    )
    min_factscore: float | None = _share("Fail below this mean FActScore.")
    slice_limit: tuple[str, ...] = setting(
        (), "A limit such as column=price:min-accuracy=0.9. Repeatable.", "RULE", everyday=True
    )
    must_pass: tuple[str, ...] = setting(
        (), "A case, family or slice that must be right. Repeatable.", "ID", everyday=True
    )
    max_unscored: float = setting(MAX_UNSCORED, "The share of replies that may go unscored.", "X")

    @field_validator("slice_limit", "must_pass", mode="before")
    @classmethod
    def _one_will_do(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @field_validator("*")
    @classmethod
    def _in_range(cls, value: object, info: ValidationInfo) -> object:
        name = str(info.field_name).replace("_", "-")
        if not isinstance(value, float):
            return value
        if name == "alpha" and not 0.001 <= value <= 0.5:
            raise InvalidInput(f"alpha is {value:g}. Give a false-alarm rate from 0.001 to 0.5.")
        if name == "detect-drop" and not 0.001 <= value <= 1:
            raise InvalidInput(
                f"{name} is {value:g}. Give a share from 0.001 to 1: 0.05 is 5 points."
            )
        return check_share(name, value)
