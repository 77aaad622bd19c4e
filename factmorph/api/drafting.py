"""Drafting a table of facts from prose."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from functools import cache, partial
from pathlib import Path

from factmorph.documents import read_documents
from factmorph.drafting.asking import Drafter, forecast
from factmorph.drafting.comparing import Memories, compared, cross_read
from factmorph.drafting.edits import merged
from factmorph.drafting.memory import Memory, PassageMemory, read_memory, write_memory
from factmorph.drafting.passages import Passage, passages_of
from factmorph.drafting.proposing import drafted
from factmorph.drafting.traps import is_easily_misled
from factmorph.errors import InvalidInput, Unsatisfiable
from factmorph.facts.sources.drafted import (
    DraftedTable,
    is_drafted_table,
    read_drafted,
    write_drafted,
)
from factmorph.files import StrPath
from factmorph.harness.calls import Calls, SecondModel
from factmorph.harness.journal import ReplyJournal, discard
from factmorph.locks import locked
from factmorph.records.drafting import DraftedFact, Drafting, DraftingForecast, PageYield
from factmorph.runs.progress import Progress
from factmorph.settings.asking import Limits, ModelOptions


def draft_facts(
    documents: StrPath,
    *,
    model: SecondModel,
    output: StrPath,
    options: ModelOptions | None = None,
    limits: Limits | None = None,
    max_tokens: int | None = None,
    encoding: str = "utf-8",
    ask_again: bool = False,
    progress: bool = False,
) -> Drafting:
    """Have a model draw short facts from a folder of documents, and write those that pass checks.

    The table at `output` is for you to read, edit and commit, with `<output>.drafts.json`.
    Drafting again asks only about changed passages, or with `ask_again` about all, and keeps your
    edits. After a failure or a spent budget, the same call resumes.
    """
    path = Path(output).absolute()
    _read_table(path)
    passages = _passages(Path(documents), encoding, max_tokens)
    with ExitStack() as stack:
        busy = f"Another command is drafting {output}. Wait for it to end."
        stack.enter_context(locked(_beside(path, "lock"), guards=path, busy=busy))
        memory = _memory_for(path, passages, Path(documents))
        journal = stack.enter_context(closing(ReplyJournal(_beside(path, "replies"))))
        calls = stack.enter_context(Calls(limits, ask_again=ask_again))
        caller = calls.to(model, options, journal=journal, trial=True, may_be_silent=True)
        if ask_again and memory.passages:  # Stored now, so that a plain command resumes.
            write_memory(path, memory := memory.outdated())
        new = [passage for passage in passages if passage.digest not in memory.passages]
        drafter = Drafter(caller, max_tokens, Progress(progress).counting)
        memories = _asked(passages, new, memory, drafter)
        # It is read only now, since the user may have edited it while the model worked.
        table = _read_table(path)
        found = compared(memories, memory.rows | memory.deleted)
        result = merged(table.rows if table else None, memory, found, passages)
        dropped = sum((Counter(x.dropped) for x in memories.values()), found.dropped)
        if not result.rows and not table and not found.disagreements:
            raise Unsatisfiable(_why_nothing(dropped))
        write_drafted(path, result.rows, table.notes if table else {})
        remembered = {passage.digest: each for passage, each in memories.items()}
        write_memory(path, Memory(passages=remembered, rows=result.drafts, deleted=result.deleted))
        journal.close()
        discard(journal.path)
    return Drafting(
        facts=result.rows,
        dropped=dropped,
        disagreements=found.distinct_disagreements,
        pages=_yields(passages, result.rows),
        passages_asked=sum(passage.is_prose for passage in new),
        calls=calls.spent.calls,
        edits=result.edits,
    )


def draft_dry_run(
    documents: StrPath,
    *,
    model: SecondModel,
    output: StrPath,
    options: ModelOptions | None = None,
    max_tokens: int | None = None,
    encoding: str = "utf-8",
    ask_again: bool = False,
) -> DraftingForecast:
    """What `draft_facts` would ask with these arguments. Nothing is asked or written."""
    _read_table(Path(output))
    passages = _passages(Path(documents), encoding, max_tokens)
    memory = _memory_for(Path(output), passages, Path(documents))
    prose = [passage for passage in passages if passage.is_prose]
    new = [x for x in prose if ask_again or x.digest not in memory.passages]
    with Calls() as calls:
        return forecast(calls.open(model, options), prose, new, max_tokens)


def _asked(
    passages: Sequence[Passage], new: Sequence[Passage], memory: Memory, drafter: Drafter
) -> Memories:
    fresh = set(new)
    known = {x: memory.passages[x.digest] for x in passages if x not in fresh}
    standing = {passage.digest for passage in known}
    misled = cache(partial(is_easily_misled, partial(drafter.ask, "Trying the model's reading")))
    known |= drafted(
        [passage for passage in new if passage.is_prose],
        (each for digest, each in memory.passages.items() if digest not in standing),
        partial(drafter.ask, "Drafting"),
        partial(drafter.ask, "Reading again"),
        misled,
    )
    memories = {
        x: known.get(x) or PassageMemory(file=x.file, headings=x.headings) for x in passages
    }
    return cross_read(memories, fresh, partial(drafter.ask, "Comparing passages"), misled)


def _passages(documents: Path, encoding: str, max_tokens: int | None) -> list[Passage]:
    if max_tokens is not None and max_tokens < 1:
        raise InvalidInput("--max-tokens must be 1 or more.")
    passages = passages_of(read_documents(documents, encoding))
    if not any(passage.is_prose for passage in passages):
        raise InvalidInput(
            f"{documents} has no prose to draft from. Its tables need no model: pass it to "
            "`factmorph generate --facts`."
        )
    return passages


def _read_table(path: Path) -> DraftedTable | None:
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise InvalidInput(f"The table of drafted facts is a .csv file, which {path.name} is not.")
    if not path.exists() or not path.stat().st_size:
        return None
    if not is_drafted_table(path, "utf-8"):
        raise InvalidInput(
            f"{path} exists and is not a table of drafted facts. Name another file with -o."
        )
    return read_drafted(path)


def _memory_for(table: Path, passages: Sequence[Passage], documents: Path) -> Memory:
    """To name one page or the wrong folder must not empty the table of all the others."""
    memory = read_memory(table)
    files = {each.file for each in memory.passages.values()}
    is_part = documents.is_file() and len(files) > 1
    texts = {sentence.text for passage in passages for sentence in passage.sentences}
    quoted = sum(row.quotation in texts for row in memory.rows.values())
    is_other = files.isdisjoint(x.file for x in passages) and 2 * quoted < len(memory.rows)
    if table.exists() and (is_part or is_other):
        raise InvalidInput(
            f"{table.name} was drafted from other documents, such as {min(files)}, and would lose "
            "their rows. Name the same folder as before, or another file with -o."
        )
    return memory


def _beside(table: Path, what: str) -> Path:
    return table.with_name(f".{table.name}.{what}")


def _why_nothing(dropped: Counter[str]) -> str:
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in dropped.most_common())
    why = f"No drafted fact passed the checks ({reasons})" if dropped else "The model found no fact"
    return f"{why}. Nothing was written. Try a stronger model."


def _yields(passages: Iterable[Passage], rows: Iterable[DraftedFact]) -> dict[str, PageYield]:
    facts = Counter(row.file for row in rows if not row.problem)
    sizes = Counter(passage.file for passage in passages if passage.is_prose)
    return {file: PageYield(size, facts[file]) for file, size in sizes.items()}
