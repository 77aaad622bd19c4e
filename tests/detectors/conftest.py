from tests.probes.conftest import made, tagger, tiny, tuned
from tests.runs.conftest import command

__all__ = ["command", "made", "tagger", "tiny", "tuned"]
