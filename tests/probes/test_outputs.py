import pytest

import factmorph
from tests.runs.quiz import quiz_file


@pytest.mark.parametrize("make", ["make_mind_data", "extract_features"])
def test_the_suite_to_avoid_is_not_written_over(make, tmp_path):
    suite = quiz_file(tmp_path)
    with pytest.raises(factmorph.InvalidInput, match="is also an input"):
        getattr(factmorph, make)(tmp_path / "texts.csv", model="hf:m", avoid=suite, output=suite)
