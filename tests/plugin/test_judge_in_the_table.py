def test_the_plugin_uses_the_judge_that_the_table_names(project):
    project.write("question,answer\nWhich city is the capital?,Canberra", "own.csv")
    project.write("def approve(prompt): return 'GIVES: It is the same city.'", "judges.py")
    project.write("""
        import pytest

        @pytest.mark.factmorph("own.csv", model=lambda prompt: "The Bush Capital")
        def test_capital(factmorph_family):
            factmorph_family.assert_correct()
    """)
    assert "passed" not in project.test().parseoutcomes()
    project.write('[tool.factmorph]\njudge = "python:judges:approve"', "pyproject.toml")
    project.test().assert_outcomes(passed=1)
