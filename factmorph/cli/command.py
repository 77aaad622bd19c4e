"""Making a command of a function.

Each parameter is annotated with a `Setting`, which makes one flag, or with a class of settings,
which makes a flag for each that it declares. A flag that is not typed takes its value from
`[tool.factmorph]` if it is a key there, and else keeps the declared default.
"""

import signal
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from inspect import Parameter, Signature, getdoc, signature
from pathlib import Path
from typing import Annotated, Any, NewType, get_args, get_origin

import typer
from typer.core import TyperCommand

from factmorph.env_file import load_env_file
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.settings import IndexName, Setting, Settings, as_typed, build, declared, flag_of
from factmorph.settings.asking import SEED
from factmorph.settings.jobs import ENCODING
from factmorph.settings.project import beneath, read_config
from factmorph.terminal import printable

Typed = NewType("Typed", frozenset[str])
"""A parameter of this type is given the names of the flags that stood on the command line."""

# UniFact's flags take their lists as separate words: `--detect_methods lnpp lnpe`.
_TAKE_WORDS = ("--detect_methods", "--detection_methods", "--fv_methods", "--datasets_and_types")

_SAME_WORDS = (
    "judge_device",
    "sample_top_p",
    "sindex_threshold",
    "eubhd_gamma",
    "eubhd_no_penalty",
    "eubhd_all_tokens",
    "eubhd_no_idf",
)
UNIFACT = {
    "temperature": ["--main_temp"],
    "top_p": ["--main_top_p"],
    "max_tokens": ["--max_new_tokens"],
    "seed": ["--base_seed"],
    "retries": ["--judge_max_retries"],
    "judge": ["--judge_model_name_or_path"],
    "samples": ["--num_samples"],
    "sample_temperature": ["--sample_temp"],
    "embedder": ["--sindex_embedding_model"],
    "split_sentences": ["--split_sentences_for_detection"],
    "aggregation": ["--aggregation_strategy"],
    "helper": ["--fv_llm_model_name"],
    "hits": ["--retrieval_topk"],
    "bert_q": ["--bert_fv_q_model_dir"],
    "bert_qa": ["--bert_fv_qa_model_dir"],
    **{name: [f"--{name}_path"] for name in ("saplma_probe", "mind_classifier", "eubhd_idf")},
    **{name: [f"--{name}"] for name in _SAME_WORDS},
}
"""UniFact's spellings of our settings."""


def flag(metavar: str, help: str, *also: str, name: str = "", rare: bool = False) -> Setting:
    """A flag of one command's own. `--help` leaves out a `rare` one."""
    return Setting(help, metavar, name, also, everyday=not rare, key=False)


def argument(metavar: str, help: str) -> Setting:
    return Setting(help, metavar, key=False, positional=True)


@dataclass(frozen=True)
class Take:
    """Which of a class's settings a command takes, and how."""

    only: Sequence[str] = ()
    without: Sequence[str] = ()
    keys: bool = True
    """False where the keys of pyproject.toml with these names belong to another job."""
    rare: bool = False
    also: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Further spellings, by setting."""
    kind: type[Settings] | None = None
    """The class with a paper's own defaults, if it has any."""

    def of(self, kind: type[Settings]) -> list[Setting]:
        return [
            replace(
                each,
                key=each.key and (self.keys or bool(each.serves)),
                everyday=each.everyday and not self.rare,
                also=(*each.also, *self.also.get(each.name, ())),
            )
            for each in declared(kind)
            if each.name in (self.only or [each.name]) and each.name not in self.without
        ]


Json = Annotated[bool, flag("", "Print JSON in place of text.", name="json")]
RunFolder = Annotated[Path, argument("DIR", "A run folder.")]
Encoding = Annotated[str, replace(ENCODING, key=False)]
Fresh = Annotated[bool, flag("", "Start again, in place of what is stored.")]
Seed = Annotated[int, flag("N", SEED["help"])]
AskAgain = Annotated[
    bool, flag("", "Ask any second model anew, such as a judge or a helper.", "--rerun", rare=True)
]


def output(metavar: str, help: str, *also: str) -> Setting:
    return flag(metavar, help, "-o", *also)


@dataclass(frozen=True)
class _Part:
    """One parameter of the function, and the flags that make up its value."""

    parameter: Parameter
    settings: list[Setting]
    kind: type[Settings] | None = None

    def value(self, typed: Mapping[str, Any], table: Mapping[str, Any]) -> Any:
        keyed = [x for x in self.settings if x.key and x.name in table]
        named = {"", *typed, *(x.name for x in keyed)}
        given = {x.name: table[x.name] for x in keyed if x.serves in named}
        given |= {x.name: typed[x.name] for x in self.settings if x.name in typed}
        if self.kind:
            needed = (
                x.name for x in self.settings if self.kind.model_fields[x.field].is_required()
            )
            return build(self.kind, given) if all(name in given for name in needed) else None
        [own] = self.settings
        if own.name in given:
            return own.read(given[own.name]) if own.read else given[own.name]
        if self.parameter.default is Parameter.empty:
            name = own.metavar if own.positional else own.shown or own.flag
            raise InvalidInput(f"Give {name}, or set {own.name} under [tool.factmorph].")
        return self.parameter.default


def command_of(function: Callable[..., None], name: str, summary: str) -> Any:
    parameters = signature(function).parameters.values()
    parts = [_part(each) for each in parameters if each.annotation is not Typed]
    flags: dict[str, tuple[Setting, str]] = {}
    for part in parts:
        heading = part.kind.heading if part.kind else Settings.heading
        # A setting that two of its jobs take, such as the seed, is one flag.
        flags |= {x.name: (x, heading) for x in part.settings if x.name not in flags}

    def call(**values: Any) -> None:
        typed = {key: value for key, value in values.items() if value not in (None, [], ())}
        if name != "doctor":  # It reads the file itself, to report a bad one and go on.
            load_env_file()
        table = _table(typed) if any(x.key for part in parts for x in part.settings) else {}
        arguments = {part.parameter.name: part.value(typed, table) for part in parts}
        arguments |= {x.name: set(typed) for x in parameters if x.annotation is Typed}
        try:
            function(**arguments)
        except BrokenRun as stop:
            if typed.get("ask_again") and "--ask-again" not in str(stop):
                advice = "To resume, leave out --ask-again, which would start over."
                raise BrokenRun(f"{str(stop).rstrip('. ')}. {advice}") from None
            raise

    required = {
        p.settings[0].name for p in parts if not p.kind and p.parameter.default is Parameter.empty
    }
    shown = [_parameter(x, x.name in required and not x.key) for x, _ in flags.values()]
    shown.append(Parameter("help_all", Parameter.KEYWORD_ONLY, default=None, annotation=_HelpAll))
    vars(call)["__signature__"] = Signature(shown)
    call.__annotations__ = {each.name: each.annotation for each in shown}
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, cls=_Command, help=f"{summary}\n\n{getdoc(function) or ''}")(call)
    command = typer.main.get_command(app)
    vars(command)["flags"] = list(flags.values())
    return command


def _part(parameter: Parameter) -> _Part:
    annotation, how = parameter.annotation, Take()
    if get_origin(annotation) is Annotated:
        annotation, how = get_args(annotation)
    kind = as_typed(annotation)
    if isinstance(how, Take):
        return _Part(parameter, how.of(how.kind or kind), how.kind or kind)
    default = None if parameter.default is Parameter.empty else parameter.default
    own = replace(how, name=how.name or parameter.name, typed=how.typed or kind, default=default)
    return _Part(parameter, [own])


def _table(typed: Mapping[str, Any]) -> dict[str, Any]:
    """The table's server must not follow a `--model` of another kind."""
    table, models = read_config(Path.cwd()), typed.get("model")
    each = models if isinstance(models, list) else [models]
    return max((beneath(table, {**typed, "model": model}) for model in each), key=len)


def _parameter(setting: Setting, is_required: bool) -> Parameter:
    is_text = setting.typed is IndexName or get_origin(setting.typed) is dict
    kind = str if is_text else setting.typed
    made: Any = typer.Argument(metavar=setting.metavar)
    if not setting.positional:
        can_be_off = kind is bool and (setting.key or setting.default is not False)
        main = f"{setting.flag}/--no-{setting.flag[2:]}" if can_be_off else setting.flag
        made = typer.Option(main, *setting.also, metavar=setting.metavar)
    default = Parameter.empty if is_required else None
    optional: Any = kind | None
    annotation: Any = Annotated[optional, made]
    return Parameter(setting.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _show_all(context: typer.Context, wanted: bool | None) -> None:
    if wanted:
        context.meta["help_all"] = True
        print(context.get_help())
        raise typer.Exit


_HelpAll = Annotated[bool | None, typer.Option("--help-all", callback=_show_all, is_eager=True)]


class _Command(TyperCommand):
    flags: list[tuple[Setting, str]]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            follows = len(spread) > 1 and spread[-2] in _TAKE_WORDS and not word.startswith("-")
            spread += [spread[-2], word] if follows else [word]
        if not ctx.resilient_parsing:
            self._refuse_repeats(ctx, spread)
        return super().parse_args(ctx, spread)

    def _refuse_repeats(self, ctx: Any, args: list[str]) -> None:
        """The parser would keep the last, and drop a file that was meant to add to the facts."""
        *_, given = self.make_parser(ctx).parse_args(args=list(args))
        for name in ("relations", "rules"):
            if sum(each.name == name for each in given) > 1:
                raise InvalidInput(f"{flag_of(name)} takes one file, and is given more. Keep one.")

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (each for each in self.params if each.param_type_name == "argument")
        return [
            "[OPTIONS]",
            *(f"{x.metavar}" if x.required else f"[{x.metavar}]" for x in arguments),
        ]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        everything = ctx.meta.get("help_all", False)
        sections: dict[str, list[tuple[str, str]]] = defaultdict(list)
        hidden = 0
        for setting, heading in self.flags:
            if setting.positional:
                sections["Arguments"].append((setting.metavar, setting.help))
            elif everything or setting.everyday:
                sections[heading].append(_help_row(setting, everything))
            else:
                hidden += 1
        for heading in sorted(sections, key=lambda heading: heading != "Arguments"):
            with formatter.section(heading):
                formatter.write_dl(sections[heading])
        if hidden:
            formatter.write_paragraph()
            formatter.write_text(f"--help-all lists {hidden} more.")


def _help_row(setting: Setting, everything: bool) -> tuple[str, str]:
    short = [name for name in setting.also if not name.startswith("--")]
    names = [*short, setting.shown or setting.flag]
    if setting.typed is bool and setting.default is not False:
        names.append(f"--no-{setting.flag[2:]}")
    text = setting.help
    is_plain = isinstance(setting.default, int | float | str | Path)
    is_a_files_text = setting.read and setting.typed is Path
    if is_plain and not is_a_files_text and setting.typed is not bool and setting.default != "":
        text += f" Default: {setting.default}."
    if everything and (others := [x for x in (setting.flag, *setting.also) if x not in names]):
        text += f" Also spelt {', '.join(others)}."
    return f"{', '.join(names)} {setting.metavar}".strip(), text


@contextmanager
def interruptible(advice: str) -> Iterator[None]:
    """Ctrl-C and SIGTERM end the command with exit 3. What a model prints stays off stdout."""
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with redirect_stdout(sys.stderr):
            yield
    except KeyboardInterrupt:
        raise BrokenRun(f"Interrupted. {advice}") from None
    finally:
        signal.signal(signal.SIGTERM, earlier)


def same_command(fresh: bool) -> str:
    """Opens the advice on resuming, which `--fresh` would prevent."""
    return "The same command, without --fresh," if fresh else "The same command"


def refuse_for_stored_answers(typed: Typed, names: Sequence[str]) -> None:
    if given := [name for name in names if name in typed]:
        raise InvalidInput(f"{flag_of(given[0])} does not apply to stored answers. Leave it out.")


def settled(path: Path | None) -> Path | None:
    """For a file that is written after a model, which may change the working folder, has run."""
    return path.absolute() if path and path != Path("-") else path


def say_written(*paths: Path | None) -> None:
    """On stderr, beside a result. A file named - was printed instead."""
    for path in paths:
        if path and path != Path("-"):
            near = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
            print(f"Wrote {printable(str(near))}", file=sys.stderr)
