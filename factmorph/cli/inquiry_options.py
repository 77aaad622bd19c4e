"""The flags that look into a run's failures, and the library's settings that they make up."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from factmorph.cli import world_options
from factmorph.cli.flags import Group, flag
from factmorph.errors import InvalidInput

if TYPE_CHECKING:
    from factmorph.runs.hunting import Hunting
    from factmorph.runs.reasons import Reasons

Diagnose = Annotated[
    bool, flag("", "Ask the steps behind each failure, to find its cause.", "--diagnose")
]


def _reasons(with_reasons: bool = False, **flags: str | None) -> "Reasons | None":
    if not with_reasons:
        if flags:
            raise InvalidInput(f"--{next(iter(flags)).replace('_', '-')} needs --with-reasons.")
        return None
    from factmorph.runs.reasons import Reasons

    if str(flags.get("embedder", "")).lower() == "none":
        flags["embedder"] = None
    return Reasons(**flags)


def _hunting(hunt: int | None = None, **files: Path) -> "Hunting | None":
    """The files may be defaults from pyproject.toml, so without a hunt they are no mistake."""
    if hunt is None:
        return None
    from factmorph.runs.hunting import Hunting

    return Hunting(calls=hunt, **files)


REASONS = Group(
    _reasons,
    {
        "with_reasons": Annotated[
            bool, flag("", "Have the model list its facts, and check them.", "--with-reasons")
        ],
        "extractor": Annotated[
            str | None, flag("NAME", "Reads the reasons: entities, stanza or corenlp.")
        ],
        "embedder": Annotated[
            str | None, flag("NAME", "The reasons' sentence-transformers model, or none.")
        ],
        "corenlp_url": Annotated[str | None, flag("URL", "The server for corenlp.")],
    },
)
HUNTING = Group(
    _hunting,
    {
        "hunt": Annotated[
            int | None, flag("N", "Spend N more calls on fresh cases near the failures.")
        ],
        "facts": world_options.Facts,
        "relations": world_options.Relations,
        "rules": world_options.Rules,
        "exclude": world_options.Exclude,
    },
)
