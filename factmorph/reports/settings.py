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
    changes = []
    for name, values in before.differences(after).items():
        if name == "weights" and (before.is_logged or after.is_logged):  # A digest of the replies.
            continue
        old, new = (_flat(name, value) for value in values)
        changes += [
            SettingChange(name=key, before=old.get(key), after=new.get(key))
            for key in old | new
            if old.get(key) != new.get(key)
        ]
    return changes


def _flat(name: str, value: JsonValue) -> dict[str, JsonValue]:
    if isinstance(value, dict):
        return {f"{name}.{key}": inner for key, inner in value.items()}
    return {name: value}
