"""The flags of the commands that ask a model, and the library's settings that they make up."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from factmorph.cli.flags import Group, flag, given
from factmorph.errors import InvalidInput

if TYPE_CHECKING:
    from factmorph.records.runs import Prices
    from factmorph.settings.asking import Judging, Limits, ModelOptions, Prompting


Suite = Annotated[Path, typer.Argument(help="The cases: JSON Lines, or a table.")]
Model = Annotated[
    str,
    flag(
        "SPEC", "hf:NAME, ollama:NAME, openai:NAME, vllm:NAME, http:FILE or python:MODULE:FUNCTION."
    ),
]
Oracle = Annotated[
    Path | None, flag("FILE", "A calibration, to estimate for cases that have no answer.")
]
System = Annotated[Path | None, flag("FILE", "The system prompt.")]
Template = Annotated[
    Path | None, flag("FILE", "The prompt, with {question} and, if wanted, {instruction}.")
]
MaxTokens = Annotated[int | None, flag("N", "The longest reply.")]
Device = Annotated[str | None, flag("NAME", "Local models: cpu, cuda, cuda:1 or mps.")]
Encoding = Annotated[str, flag("NAME", "The suite's encoding, if it is not UTF-8.")]
Only = Annotated[list[str] | None, flag("ID", "Ask only this case or family. Repeatable.")]
Limit = Annotated[int | None, flag("N", "Ask only the first N cases, in whole families.")]
Shard = Annotated[str | None, flag("I/N", "Ask only part I of N, counted from 1. See merge.")]
Fresh = Annotated[bool, flag("", "Ask again, in place of the run in the folder.", "--fresh")]
Reuse = Annotated[bool, flag("", "Keep the replies of a finished run.", "--reuse")]
Cache = Annotated[
    bool | None, flag("", "Share replies between runs. By default only pinned weights do.")
]
Patience = Annotated[float | None, flag("SECONDS", "How long the server may be down.")]
MaxTokensTotal = Annotated[int | None, flag("N", "Stop, ready to resume, after N tokens.")]
Scheduler = Annotated[str | None, flag("ADDRESS", "Run a local model on this Dask cluster.")]


def model_options(
    *, headers: Iterable[str] = (), extra_body: str | None = None, **others: object
) -> "ModelOptions":
    from factmorph.settings.asking import ModelOptions

    return ModelOptions(
        headers=dict(map(_header, headers)),
        extra_body={} if extra_body is None else _json_object(extra_body),
        **others,
    )


def _judge_options(**server: Any) -> "ModelOptions":
    return model_options(**{name.removeprefix("judge_"): x for name, x in server.items()})


def prompting(
    *, system: Path | None = None, prompt_template: Path | None = None, **others: object
) -> "Prompting":
    from factmorph.settings.asking import Prompting, read_prompt

    texts = given(
        system=system and read_prompt(system),
        template=prompt_template and read_prompt(prompt_template),
    )
    return Prompting(**texts, **others)


def judging(
    *,
    refusals: Iterable[str] = (),
    nli: bool = False,
    nli_model: str | None = None,
    judge: str | None = None,
    **server: object,
) -> "Judging":
    from factmorph.settings.asking import DEFAULT_NLI_MODEL, Judging

    if judge is None and server:
        raise InvalidInput("The judge's server and key need a judge. Add --judge SPEC.")
    return Judging(
        nli=nli_model or (DEFAULT_NLI_MODEL if nli else None),
        judge=judge,
        refusals=tuple(refusals),
        judge_options=_judge_options(**server),
    )


def _limits(**values: object) -> "Limits":
    from factmorph.settings.asking import Limits

    return Limits(**values)


def _prices(price_in: float | None = None, price_out: float | None = None) -> "Prices | None":
    from factmorph.records.runs import Prices

    if price_in is None and price_out is None:
        return None
    if price_in is None or price_out is None or not (0 <= price_in < 1e9 and 0 <= price_out < 1e9):
        raise InvalidInput("Give both --price-in and --price-out, each as a price of 0 or more.")
    return Prices(prompt=price_in, completion=price_out)


def _header(line: str) -> tuple[str, str]:
    name, colon, value = line.partition(":")
    if not (colon and name.strip()):
        # The text is not quoted, since it may be a key.
        raise InvalidInput("A --header lacks its name or its colon. Write 'NAME: VALUE'.")
    return name.strip(), value.strip()


def _json_object(text: str) -> dict[str, Any]:
    advice = """Write an object, quoted for the shell: '{"top_k": 20}'."""
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        raise InvalidInput(f"--extra-body is not JSON ({error}). {advice}") from None
    if not isinstance(value, dict):
        raise InvalidInput(f"--extra-body is not a JSON object. {advice}")
    return value


MODEL = Group(
    model_options,
    {
        "base_url": Annotated[str | None, flag("URL", "The model's server.")],
        "api_key_env": Annotated[
            str | None, flag("NAME", "The environment variable that holds the key.")
        ],
        "headers": Annotated[
            list[str] | None, flag("'NAME: VALUE'", "Send this header too.", "--header")
        ],
        "extra_body": Annotated[str | None, flag("JSON", "More fields for each request's body.")],
        "thinking": Annotated[
            bool | None, flag("", "Switch a reasoning model's thinking on or off.")
        ],
        "dtype": Annotated[str | None, flag("TYPE", "Local models: float32, bfloat16 or float16.")],
        "device": Device,
        "batch_size": Annotated[int | None, flag("N", "Local models: prompts in a batch.")],
    },
)
PROMPTING = Group(
    prompting,
    {
        "repeats": Annotated[
            int | None, flag("N", "Ask each case N times, and list the unstable ones.")
        ],
        "system": System,
        "prompt_template": Template,
        "temperature": Annotated[float | None, flag("X", "Not sent unless given.")],
        "top_p": Annotated[float | None, flag("X", "Not sent unless given.")],
        "max_tokens": MaxTokens,
        "seed": Annotated[int | None, flag("N", "The seed for sampling.")],
    },
)
LIMITS = Group(
    _limits,
    {
        "concurrency": Annotated[int | None, flag("N", "The most calls in flight.")],
        "rpm": Annotated[float | None, flag("N", "The most calls in a minute.")],
        "timeout": Annotated[float | None, flag("SECONDS", "The longest wait for one call.")],
        "retries": Annotated[int | None, flag("N", "The most retries of one call.")],
        "max_calls": Annotated[int | None, flag("N", "Stop, ready to resume, after N calls.")],
    },
)
PRICES = Group(
    _prices,
    {
        "price_in": Annotated[float | None, flag("X", "The price of a million prompt tokens.")],
        "price_out": Annotated[float | None, flag("X", "The price of a million reply tokens.")],
    },
)
JUDGE = Group(
    _judge_options,
    {
        "judge_base_url": Annotated[str | None, flag("URL", "The judge's server.")],
        "judge_api_key_env": Annotated[
            str | None, flag("NAME", "The variable that holds the judge's key.")
        ],
    },
)
JUDGING = Group(
    judging,
    {
        "refusals": Annotated[
            list[str] | None,
            flag("PHRASE", "Your assistant declines with these words.", "--refusal"),
        ],
        "nli": Annotated[bool, flag("", "Let an NLI model settle what the rules cannot.", "--nli")],
        "nli_model": Annotated[str | None, flag("NAME", "The NLI model. It implies --nli.")],
        "judge": Annotated[
            str | None, flag("SPEC", "Let this model settle what the rules cannot.")
        ],
        **JUDGE.flags,
    },
)
