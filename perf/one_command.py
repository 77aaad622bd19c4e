"""The time and memory of one factmorph command, in an empty folder and with no stored replies.

python -m perf.one_command demo
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from perf.goals import Figure, conclude
from perf.processes import FACTMORPH, measure

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        cache = {"FACTMORPH_CACHE_DIR": str(Path(folder, "cache"))}
        taken = measure(*FACTMORPH, *sys.argv[1:], cwd=Path(folder), env=cache)
    conclude(*map(Figure, ("seconds", "CPU seconds", "peak MB"), taken))
