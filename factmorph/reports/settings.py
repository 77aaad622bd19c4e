"""How the settings of two runs differ."""

import json
import operator
from itertools import takewhile

from pydantic import JsonValue

from factmorph.records.gates import SettingChange
from factmorph.records.runs import RunSettings
from factmorph.terminal import clipped, one_line

_SHOWN = 60


def setting_text(change: SettingChange) -> str:
    before, after = change.before, change.after
    if isinstance(before, str) and isinstance(after, str):
        # Two long prompts may differ only far from their start.
        same = sum(takewhile(bool, map(operator.eq, before, after)))
        skipped = same - _SHOWN // 3
        if skipped > 0 and max(len(before), len(after)) > _SHOWN:
            before, after = f"...{before[skipped:]}", f"...{after[skipped:]}"
    return f"{change.name}: {_shown(before)} -> {_shown(after)}"


def _shown(value: object) -> str:
    if value is None:
        return "unset"
    return clipped(one_line(json.dumps(value, ensure_ascii=False)), _SHOWN)


def setting_changes(before: RunSettings, after: RunSettings) -> list[SettingChange]:
    """What differs, with a name such as `extra_body.seed` for a key inside a setting."""
    old, new = _flat(before), _flat(after)
    return [
        SettingChange(name=name, before=old.get(name), after=new.get(name))
        for name in old | new
        if old.get(name) != new.get(name)
    ]


def _flat(settings: RunSettings) -> dict[str, JsonValue]:
    flat: dict[str, JsonValue] = {}
    for name, value in settings.model_dump(mode="json").items():
        if isinstance(value, dict):
            flat.update({f"{name}.{key}": inner for key, inner in value.items()})
        else:
            flat[name] = value
    return flat
