from tests.runs.conftest import command
from tests.spreadsheets.conftest import products

__all__ = ["command", "products"]
