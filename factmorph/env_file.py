"""Keys from a `.env` file in the current folder."""

from io import StringIO
from pathlib import Path

from factmorph.errors import InvalidInput
from factmorph.files import read_text


def load_env_file() -> None:
    """Add its variables to the environment. Those that are already set stay as they are."""
    path = Path(".env")
    if not path.is_file():  # A folder of that name is somebody's virtual environment.
        return
    from dotenv import load_dotenv

    text = read_text(path)
    if "\0" in text:
        raise InvalidInput(f"{path} is not UTF-8 text. Save it as UTF-8.")
    # python-dotenv would expand ${...} even in single quotes, and so alter a password.
    load_dotenv(stream=StringIO(text, newline=None), interpolate=False)
