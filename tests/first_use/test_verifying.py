import json
from pathlib import Path


def test_a_forgotten_table_is_named_and_is_no_failed_proof(command, products):
    command("generate", "--facts", products.name, "-o", "suite.jsonl")

    forgot = command("verify", "suite.jsonl")

    assert (forgot.code, forgot.out) == (2, "")
    assert "Verify it with --facts products.csv" in forgot.err


def test_a_long_list_of_flaws_is_cut_short(command, products):
    command("generate", "--facts", products, "-o", "suite.jsonl")
    Path("other.csv").write_text("Plan,Seats\nBasic,1\nTeam,20\n")

    shown = command("verify", "suite.jsonl", "--facts", "other.csv")
    whole = json.loads(command("verify", "suite.jsonl", "--facts", "other.csv", "--json").out)

    assert shown.code == 1
    assert shown.out.count("check --facts and --relations") == 30
    assert f"and {len(whole['flaws']) - 30} more; --json lists all" in shown.out
