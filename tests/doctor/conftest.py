from tests.runs.conftest import command

__all__ = ["command"]
