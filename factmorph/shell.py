"""Commands that a user can paste into a shell."""

import re
import shlex
import sys


def command_line(*words: object) -> str:
    """The words, quoted for a POSIX shell, or on Windows for the Command Prompt."""
    quoted = _quoted_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quoted(str(word)) for word in words)


def _quoted_for_windows(word: str) -> str:
    # subprocess.list2cmdline is not for a shell: it leaves the > of torch>=2 bare.
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # Backslashes are doubled only before a quotation mark, the closing one included.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'
