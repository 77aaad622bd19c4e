"""What `run --dry-run` prints."""

from factmorph.reports.failures import history_text
from factmorph.reports.figures import counted
from factmorph.runs.forecast import Forecast, judge_needed_text
from factmorph.terminal import printable, wrapped

NO_PRICES = "give --price-in and --price-out, for a million tokens each"


def forecast_text(forecast: Forecast, *, has_judge: bool = False) -> str:
    figures = [
        ("Model", forecast.info.settings.model),
        ("Calls", _calls(forecast)),
        ("Tokens", _tokens(forecast)),
        ("Cost", _cost(forecast)),
    ]
    if (keys := forecast.keys_for_a_judge) and not has_judge:
        figures.append(("Judge", judge_needed_text(keys, forecast.info.suite.cases)))
    lines = "\n".join(wrapped(text, f"{label}:".ljust(10)) for label, text in figures)
    closing = "Nothing was asked or written. Retries and follow-up calls are not counted."
    return "\n\n".join([*_prompts(forecast), lines, closing])


def _prompts(forecast: Forecast) -> list[str]:
    request = forecast.first_request
    if request is None:
        return []
    texts = {
        "System prompt": request.system,
        "History": history_text(request.history),
        "First prompt": request.prompt,
    }
    if forecast.first_as_sent != request.prompt:
        texts["As it would be sent"] = forecast.first_as_sent
    return [f"{title}:\n{printable(text)}" for title, text in texts.items() if text]


def _calls(forecast: Forecast) -> str:
    repeats = forecast.info.settings.repeats
    text = f"{forecast.calls:,}, for {counted(forecast.info.suite.cases, 'case')}"
    if repeats > 1:
        text += f" asked {repeats} times"
    for number, place in ((forecast.kept, "the run folder"), (forecast.cached, "the cache")):
        if number:
            text += f"; {place} holds {counted(number, 'reply', 'replies')}"
    return text


def _tokens(forecast: Forecast) -> str:
    most = forecast.most_completion_tokens
    ceiling = "--max-tokens would set a ceiling" if most is None else f"at most {most:,}"
    return (
        f"about {forecast.prompt_tokens:,} in; about {forecast.usual_completion_tokens:,} out "
        f"if replies are short ({ceiling})"
    )


def _cost(forecast: Forecast) -> str:
    prices, most = forecast.info.prices, forecast.most_completion_tokens
    if prices is None:
        return NO_PRICES
    text = (
        f"about {price_text(prices.of(forecast.prompt_tokens, forecast.usual_completion_tokens))}"
    )
    if most is not None:
        text += f", or {price_text(prices.of(forecast.prompt_tokens, most))} at the ceiling"
    return text


def price_text(cost: float) -> str:
    return f"{cost:,.2f}" if cost >= 1 else f"{cost:.4f}"
