"""`facts draft` on the command line."""

import json
import subprocess
import sys
from pathlib import Path

from tests.drafting.conftest import Drafter

reply = Drafter().reply


def draft(book, *flags):
    model = "python:tests.drafting.test_command:reply"
    words = ["facts", "draft", book.docs, "--model", model, "-o", book.table, *flags]
    return subprocess.run(
        [sys.executable, "-m", "factmorph", *words],
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[2],
    )


def test_it_forecasts_stops_resumes_and_reports(book):
    book.write("sale.md", "# Sale\n\nThe express fee for parcels is $15.\n")
    assert "4 to draft" in draft(book, "--dry-run", "--price-in", "1", "--price-out", "2").stdout
    assert draft(book, "--max-calls", "2").returncode == 3
    said = draft(book).stdout
    assert "Wrote 3 facts" in said
    assert "$15 (sale.md:3" in said
    assert "2  another passage answers differently" in said
    assert json.loads(draft(book, "--json").stdout)["pages"]["sale.md"]["facts"] == 0


def test_a_row_of_the_users_own_is_reported_by_its_question(book):
    book.draft()
    own = {"value": "Leeds", "question": "Where is the shop?", "problem": "it may move"}
    book.save(book.rows() | {"shop": own})
    assert "  Where is the shop?: it may move" in draft(book).stdout
