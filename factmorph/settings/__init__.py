"""Declaring a setting once, for the library, the command line, pyproject.toml and pytest.

A class of settings is a record that a public function takes. `declared` spells its fields as a user
types them, and `build` turns what was typed back into the record.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, NewType, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from factmorph.errors import InvalidInput, first_problem


class Settings(BaseModel):
    """A bad value raises `InvalidInput`, whose message never quotes the value: it may be a key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    heading: ClassVar[str] = "Options"
    """What its flags are listed under."""

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InvalidInput(f"Bad setting. {first_problem(error)}.") from None

    def given(self) -> dict[str, Any]:
        """The fields that were set, as keywords for a function."""
        return {name: getattr(self, name) for name in self.model_fields_set}


S = TypeVar("S", bound=Settings)
IndexName = NewType("IndexName", str)
"""A path, unless it opens like a server's spec."""


@dataclass(frozen=True)
class Setting:
    """One flag, which may also be a key of `[tool.factmorph]` and a keyword of the marker."""

    help: str
    metavar: str = ""
    name: str = ""
    """With underscores. By default, that of its field."""
    also: tuple[str, ...] = ()
    """Further spellings of the flag."""
    shown: str = ""
    """The one of them that help lists in place of the flag."""
    everyday: bool = False
    """Whether `--help` lists it. `--help-all` lists the others."""
    key: bool = True
    """Whether pyproject.toml may set it."""
    typed: Any = None
    """What the user types, if that is not what the field holds."""
    read: Callable[[Any], object] | None = None
    """From what was typed to what the field holds."""
    switch: tuple[str, object, str] | None = None
    """A further flag that gives the field one value: its name, that value and its help."""
    server: str | None = None
    """For a second model: the stem of its flags `--STEM-base-url` and `--STEM-api-key-env`."""
    serves: str = ""
    """For such a flag: the setting that names its model. Its key holds wherever that is given."""
    overrules: str = ""
    """A key that is passed over when this is typed."""
    positional: bool = False
    field: str = ""
    default: object = None
    bounds: tuple[object, ...] = ()

    @property
    def flag(self) -> str:
        return flag_of(self.name)


def setting(default: Any, help: str, metavar: str = "", **how: Any) -> Any:
    """Declare a field. `how` takes the attributes of `Setting`, and pydantic's bounds."""
    own = {name: how.pop(name) for name in Setting.__dataclass_fields__ if name in how}
    field = Field(default, description=help, **how)
    field.metadata.append(Setting(help, metavar, **own))
    return field


def with_defaults(kind: type[S], **defaults: object) -> type[S]:
    """The same settings with a paper's own defaults."""
    fields: dict[str, Any] = {}
    for name, default in defaults.items():
        field = kind.model_fields[name]
        fields[name] = Annotated[field.annotation, *field.metadata], default
    return create_model(kind.__name__, __base__=kind, __doc__=kind.__doc__, **fields)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def declared(kind: type[Settings]) -> list[Setting]:
    """Each setting of the class, as a user types it."""
    return [each for field in kind.model_fields for each in _spelt(kind, field)]


def build(kind: type[S], typed: Mapping[str, Any]) -> S:
    """`typed` has values by the names of `declared`. What it lacks keeps the class's default."""
    values: dict[str, Any] = {}
    for field in kind.model_fields:
        if not (spelt := _spelt(kind, field)):
            continue
        own, value = spelt[0], typed.get(spelt[0].name)
        if value is not None:
            values[field] = own.read(value) if own.read else value
        elif own.switch and typed.get(own.switch[0]):
            values[field] = own.switch[1]
        if own.server:
            values |= _with_server(kind, own, values.get(field), spelt[1:], typed)
    return kind(**values)


def _spelt(kind: type[Settings], name: str) -> list[Setting]:
    """The field's own setting, then any that come with it. None if it was not declared."""
    field = kind.model_fields[name]
    own = next((each for each in field.metadata if isinstance(each, Setting)), None)
    if own is None:
        return []
    own = replace(
        own,
        name=own.name or name,
        field=name,
        typed=own.typed or (str if own.server else as_typed(field.annotation)),
        default=None if field.is_required() else field.default,
        bounds=() if own.typed else tuple(x for x in field.metadata if x is not own),
    )
    return [own, *_companions(kind, own)]


def _companions(kind: type[Settings], own: Setting) -> Iterator[Setting]:
    if own.switch:
        name, _, text = own.switch
        yield Setting(text, name=name, key=own.key, typed=bool, field=own.field, default=False)
    if own.server:
        parts = {
            "base_url": ("URL", f"The server of the model that {own.flag} names."),
            "api_key_env": ("NAME", f"The variable that holds the key for {own.flag}."),
        }
        if f"{own.server}_options" in kind.model_fields:
            parts["device"] = "NAME", f"The device of a local model that {own.flag} names."
        for part, (metavar, text) in parts.items():
            name = f"{own.server}_{part}"
            yield Setting(text, metavar, name, typed=str, field=own.field, serves=own.name)


def _with_server(
    kind: type[Settings], own: Setting, spec: object, parts: list[Setting], typed: Mapping[str, Any]
) -> dict[str, Any]:
    given = {x.name: typed[x.name] for x in parts if typed.get(x.name) is not None}
    server = {name.removeprefix(f"{own.server}_"): value for name, value in given.items()}
    if not server:
        return {}
    if spec is None:
        raise InvalidInput(f"{flag_of(next(iter(given)))} needs its model. Add {own.flag} SPEC.")
    if (options := f"{own.server}_options") in kind.model_fields:
        return {options: server}
    return {own.field: {"spec": spec, **server}}


def as_typed(annotation: Any) -> Any:
    """Without None, and with a list for any sequence."""
    if get_origin(annotation) in (Union, UnionType):
        annotation = next(each for each in get_args(annotation) if each is not NoneType)
    if get_origin(annotation) is tuple:
        return list[Path] if Path in get_args(annotation) else list[str]
    return annotation


def names_in(lists: list[str]) -> list[str]:
    """From a flag that may be repeated, and that takes commas."""
    return [name for joined in lists for name in joined.replace(",", " ").split()]
