"""From a name to a detector's class, through the `factmorph.detectors` entry points."""

from importlib.metadata import entry_points

from factmorph.detectors.protocol import Detector
from factmorph.errors import InvalidInput
from factmorph.harness import Model
from factmorph.harness.python import import_named
from factmorph.settings.detectors import FROM_LOGPROBS, FROM_TEXT


def default_detectors(model: Model) -> tuple[str, ...]:
    if not model.gives_logprobs:
        return FROM_TEXT
    # A server is asked again for its logprobs, and an answer that then changes gets no score.
    return FROM_LOGPROBS if model.in_process else (*FROM_LOGPROBS, *FROM_TEXT)


def find_detector(spec: str) -> tuple[str, type[Detector]]:
    """The detector's name and class. `python:MODULE:CLASS` is named after its class."""
    known = entry_points(group="factmorph.detectors")
    kind: object
    if "+" in spec and not spec.startswith("python:"):
        spec = f"fv_{spec.replace('+', '_')}"  # UniFact's LLM+Q writes fv_LLM_Q.json.
    if spec.startswith("python:"):
        name, kind = spec.rpartition(":")[2].lower(), import_named(spec.removeprefix("python:"))
    elif spec in known.names:
        name, kind = spec, known[spec].load()
    else:
        raise InvalidInput(
            f"There is no detector {spec!r}. Choose from {', '.join(sorted(known.names))}, "
            "or write python:MODULE:CLASS."
        )
    if not (isinstance(kind, type) and issubclass(kind, Detector)) or kind.__abstractmethods__:
        raise InvalidInput(f"{spec} is no detector. Subclass factmorph.Detector and write score().")
    if name in known.names and name != spec:
        raise InvalidInput(f"{spec} would replace the scores of {name}. Rename the class.")
    return name, kind
