import json

import pytest

from factmorph.settings.jobs import SuiteReading
from factmorph.suites import read_suite


@pytest.fixture
def cases_in(tmp_path):
    """The cases of a file with this text, or with these objects as JSON Lines."""

    def read(name, text, saved_as="utf-8", column=None, date_order=None, **options):
        if not isinstance(text, str):
            text = "\n".join(map(json.dumps, text))
        (tmp_path / name).write_bytes(text.encode(saved_as))
        reading = SuiteReading(column=column, date_order=date_order)
        return list(read_suite(tmp_path / name, reading=reading, **options))

    return read
