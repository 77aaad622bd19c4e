"""What `generate`, `verify` and `facts check` print."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from factmorph.records.facts import FactCheck, TableAccount, Uncatalogued
from factmorph.records.suites import (
    Changes,
    ColumnCoverage,
    Coverage,
    GeneratedSuite,
    PageCoverage,
    Verification,
)
from factmorph.reports.figures import counted
from factmorph.terminal import clipped, columns, one_line, printable, wrapped

_SHOWN = 10
_CASES_SHOWN = 30
_OVERRULING = "--name-column and --columns overrule this."


def generated(suite: GeneratedSuite, path: str) -> str:
    kinds, provenance = suite.families_by("reasoning"), suite.provenance
    lines = [
        *(line for table in suite.tables for line in _account(table)),
        *([_OVERRULING, ""] if suite.tables else ()),
        printable(f"Wrote {len(suite.cases):,} cases in {kinds.total():,} families to {path}"),
        wrapped(_counted(kinds), "Families by reasoning: ", "  "),
        wrapped(_counted(suite.families_by("category")), "Families by category: ", "  "),
        wrapped(_counted(Counter(case.form for case in suite.cases)), "Cases by form: ", "  "),
    ]
    if "paraphrase_model" in provenance.options:
        dropped = Counter(provenance.rewrites_dropped)
        counts = f"{provenance.rewrites_kept:,} kept, {dropped.total():,} dropped"
        lines.append(wrapped(counts + (f" ({_counted(dropped)})" if dropped else ""), "Rewrites: "))
    if provenance.coverage:
        lines += _coverage(provenance.coverage)
    if provenance.changes:
        lines += ["", *_changes(provenance.changes)]
    return "\n".join(lines)


def _account(table: TableAccount) -> Iterator[str]:
    def line(label: str, headings: Sequence[str]) -> str:
        more = f" and {len(headings) - _CASES_SHOWN:,} more" if headings[_CASES_SHOWN:] else ""
        return wrapped(
            one_line(f"{label}: {', '.join(headings[:_CASES_SHOWN])}{more}"), "  ", "    "
        )

    layout = f", read as {table.layout}" if table.layout else ""
    names = f'{counted(table.rows, "name")}, such as "{clipped(table.example, 60)}"'
    yield wrapped(one_line(f"{table.source}{layout}: {names}"), "", "  ")
    parts = {
        "Named by": table.named_by,
        "Where names repeat, also by": table.told_apart_by,
        "Asked": table.asked,
        "Asked as yes or no": table.yes_or_no,
        **{f"Left out ({reason})": headings for reason, headings in table.left_out.items()},
    }
    yield from (line(label, headings) for label, headings in parts.items() if headings)
    yield from (wrapped(one_line(note), "  ", "    ") for note in table.notes)


def _coverage(coverage: Coverage) -> Iterator[str]:
    what = "facts" if coverage.pages else "cells"
    yield f"Coverage: {coverage.asked:,} of {coverage.cells:,} {what} are asked directly"
    incomplete = [column for column in coverage.columns if column.unasked]
    for column in incomplete[:_CASES_SHOWN]:
        yield _covered(column)
    if hidden := len(incomplete[_CASES_SHOWN:]):
        yield f"  and {hidden:,} more columns, which the suite's .meta.json file lists"
    yield from _pages(coverage.pages)


def _covered(part: ColumnCoverage) -> str:
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in part.unasked.items())
    counts = f"{part.asked:,} of {part.cells:,}" + (f" ({reasons})" if reasons else "")
    return wrapped(f"{one_line(part.name)}: {counts}", "  ", "    ")


def _pages(pages: Sequence[PageCoverage]) -> Iterator[str]:
    shown = [page for page in pages if page.cells or page.notes]
    for page in shown[:_CASES_SHOWN]:
        yield _covered(page) if page.cells else wrapped(f"{one_line(page.name)}:", "  ")
        yield from (wrapped(one_line(note), "    ", "      ") for note in page.notes[:_SHOWN])
    if hidden := len(shown[_CASES_SHOWN:]):
        yield f"  and {counted(hidden, 'more page')}, which the suite's .meta.json file lists"
    if unasked := sum(not page.asked for page in pages):
        yield wrapped(
            f"Pages with no case: {unasked:,} of {len(pages):,}. `factmorph facts draft` draws "
            "facts from prose."
        )


def _changes(changes: Changes) -> Iterator[str]:
    yield (
        f"Families kept: {changes.kept_families:,} ({changes.kept_cases:,} cases), "
        f"stale: {len(changes.stale):,}, added: {len(changes.added):,}"
    )
    if count := len(changes.stale_distractors):
        yield f"Cases dropped from kept families, as their opening sentence is now false: {count:,}"
    by_problem = defaultdict(list)
    for change in changes.stale[:_CASES_SHOWN]:
        by_problem[change.problem].append(change)
    for problem, stale in by_problem.items():
        yield wrapped(problem, "Stale, as ", "  ")
        for change in stale:
            yield wrapped(
                f"{change.question} [{change.answer}]", f"  - {one_line(change.family)}  ", "      "
            )
            if change.new_family:
                new = f"{change.new_question} [{change.new_answer}]"
                yield wrapped(new, f"  + {change.new_family}  ", "      ")
    added = list(changes.added.items())[:_CASES_SHOWN]
    yield from ["Added"] if added else ()
    yield from (wrapped(question, f"  + {id_}  ", "      ") for id_, question in added)
    if max(len(changes.stale), len(changes.added)) > _CASES_SHOWN:
        yield "The suite's .meta.json file lists every change."
    if changes.stale or changes.added or changes.stale_distractors:
        yield "The old baseline still serves: the gate holds each changed fact to its new value."


def verified(result: Verification) -> str:
    lines = [
        f"{one_line(flaw.qid)}  {one_line(flaw.question)}\n{wrapped(flaw.problem, '  ')}"
        for flaw in result.flaws[:_CASES_SHOWN]
    ]
    if hidden := len(result.flaws[_CASES_SHOWN:]):
        lines.append(f"and {hidden:,} more; --json lists all")
    if result.passed:
        lines.append(f"All {result.checked:,} proofs stand.")
    else:
        lines.append(f"FAILED: {len(result.flaws):,} of {result.checked:,} cases do not stand.")
    if result.unproved:
        lines.append(f"Cases with no proof to check: {result.unproved:,}")
    return "\n".join(lines)


def checked(check: FactCheck, *, everything: bool) -> str:
    limit = None if everything else _SHOWN
    sections = [_contradictions(check, limit), _relations(check)]
    if check.unknown_classes:
        advice = (
            "Classes that the catalogue lacks. The built-in relations know such classes as "
            "sovereign state, US state, region, city and person:"
        )
        sections.append(
            f"{wrapped(advice)}\n{wrapped(', '.join(check.unknown_classes[:limit]), '  ')}"
        )
    if check.uncatalogued:
        sections.append(_uncatalogued(check.uncatalogued, limit))
    return "\n\n".join(sections)


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common())


def _contradictions(check: FactCheck, limit: int | None) -> str:
    problems = Counter(found.problem for found in check.contradictions)
    if not problems:
        return "No contradictions."
    lines = [f"Contradictions, whose facts support no case: {problems.total():,}"]
    for problem, count in problems.most_common():
        shown = [found for found in check.contradictions if found.problem == problem]
        shown = shown[: limit and 3]
        lines.append(f"  {one_line(problem)}: {count:,}")
        for found in shown:
            facts = "; ".join(" / ".join(map(one_line, fact)) for fact in found.labelled)
            lines.append(wrapped(facts, "    - "))
        if count > len(shown):
            lines.append(f"    and {count - len(shown):,} more (--all lists them)")
    return "\n".join(lines)


def _relations(check: FactCheck) -> str:
    testable = [use for use in check.relations if use.reasoning]
    rows = [
        (use.name, f"{use.facts:,}" if use.facts else "", " ".join(use.reasoning))
        for use in testable
    ]
    lines = [f"Relations that can be tested: {len(testable)}"]
    if rows:
        lines.append(
            columns(
                [("  ", "relation", "facts", "reasoning"), *(("", *r) for r in rows)], align="llrl"
            )
        )
    if barren := [use.name for use in check.relations if use.facts and not use.reasoning]:
        advice = wrapped(
            'Usable, but nothing proves a "No" for them. Add classes and dates, or declare them '
            "one_value or complete:"
        )
        lines += ["", advice, wrapped(", ".join(barren), "  ")]
    if losing := [use for use in check.relations if use.left_out]:
        lines += ["", "Facts left out:"]
        lines += (
            wrapped(_counted(Counter(u.left_out)), f"  {one_line(u.name)}: ", "    ")
            for u in losing
        )
    return "\n".join(lines)


def _uncatalogued(missing: tuple[Uncatalogued, ...], limit: int | None) -> str:
    listed = ", ".join(f"{entry.name} ({entry.facts:,})" for entry in missing[:limit])
    if rest := len(missing) - len(missing[:limit]):
        listed += f", and {rest:,} more"
    name = one_line(missing[0].name).translate(dict.fromkeys(map(ord, "[]{}|")))
    snippet = [
        f"[relations.{_toml(missing[0].id)}]",
        f"name = {_toml(missing[0].name)}",
        "one_value = false  # true if no subject can have two values",
        "complete = false  # true if every value of every subject is recorded",
        f"wordings = [{_toml(f'{{object}} [is] the {name} of {{subject}}')}]",
        f"ask = [{_toml(f'What is the {name} of {{subject}}?')}]",
    ]
    return "\n".join(
        [
            f"Relations with no catalogue entry: {len(missing):,}",
            wrapped(listed, "  "),
            "To test one, put this in a --relations file, and mend its logic and wordings:",
            "",
            *map(printable, snippet),
        ]
    )


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
