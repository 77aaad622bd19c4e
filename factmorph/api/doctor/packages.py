"""The Python packages, by their metadata. None is imported."""

import platform
import sys
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from factmorph.detectors.whitebox.tagging import DEFAULT_SPACY_MODEL
from factmorph.errors import install_command, python_command, requirements_of
from factmorph.records.checkups import Finding

EXTRAS = {
    "local": "hf: models, NLI, embeddings, probes, tuning and the demo",
    "cluster": "--scheduler",
    "elasticsearch": "elasticsearch: indexes",
    "documents": "PDF and Word files",
    "opensearch": "opensearch: indexes",
    "qlora": "tuning in 4 bits",
    "spacy": "eubhd, MIND's data and HaluEval's topics",
    "stanza": "--extractor stanza and corenlp",
    "vllm": "vllm: models",
}


def core() -> Iterator[Finding]:
    folder = Path(__file__).parents[2]
    yield Finding(name="factmorph", status="ok", detail=f"{version('factmorph')} in {folder}")
    yield Finding(
        name="Python", status="ok", detail=f"{platform.python_version()} at {sys.executable}"
    )
    lacking, unfit = _shortfall("")
    if faults := [*(f"{name} is not installed" for name in lacking), *unfit]:
        yield Finding(name="core", status="broken", detail="; ".join(faults), fix=install_command())
    else:
        yield Finding(name="core", status="ok", detail=f"{len(requirements_of())} packages")


def extras() -> Iterator[Finding]:
    for extra, purpose in EXTRAS.items():
        name, fix = f"extra {extra}", install_command(extra)
        lacking, unfit = _shortfall(extra)
        if lacking:
            yield Finding(name=name, status="absent", detail=f"Needed for {purpose}.", fix=fix)
        elif unfit:
            yield Finding(name=name, status="broken", detail="; ".join(unfit), fix=fix)
        else:
            found = (f"{each.name} {installed(each.name)}" for each in requirements_of(extra))
            yield Finding(name=name, status="ok", detail=", ".join(found))


def spacy_model() -> Finding:
    if found := installed(DEFAULT_SPACY_MODEL):
        return Finding(name="spaCy model", status="ok", detail=f"{DEFAULT_SPACY_MODEL} {found}")
    return Finding(
        name="spaCy model",
        status="absent",
        detail="Needed with the extra spacy, and installed after it.",
        fix=python_command("-m", "spacy", "download", DEFAULT_SPACY_MODEL),
    )


def installed(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def _shortfall(extra: str) -> tuple[list[str], list[str]]:
    """The packages that are not there, and what is wrong with the versions of the others."""
    lacking, unfit = [], []
    for wanted in requirements_of(extra):
        found = installed(wanted.name)
        if found is None:
            lacking.append(wanted.name)
        elif not wanted.specifier.contains(found, prereleases=True):
            unfit.append(f"{wanted.name} is {found}, and must be {wanted.specifier}")
    return lacking, unfit
