from collections import Counter
from dataclasses import replace

import pytest
from sklearn.metrics import f1_score

from factmorph.benchmarks.scifact.data import find_file, read_abstracts, read_claims
from factmorph.benchmarks.scifact.experiment import balanced, score
from factmorph.benchmarks.scifact.forest import features
from factmorph.benchmarks.scifact.levels import LEVELS, ensemble
from factmorph.benchmarks.scifact.signals import Ballot, Opinion, Signals
from factmorph.detectors.claims.evidence import Inquiry, sentences_of
from factmorph.records.claims import LABELS, Finding
from tests.support import shared_data

S, C, N = LABELS
NAMES = {"S": S, "C": C, "N": N, "-": None}


def spelt(letters):
    return [NAMES[letter] for letter in letters]


def signals(atoms="S", votes="SSSSS"):
    inquiry = Inquiry("Owls hunt.", sentences_of(["Owls hunt. Voles hide."]))
    findings = [Finding(label=label) for label in spelt(atoms)]
    return Signals(inquiry, findings, Ballot(S, spelt(votes)), [1.0] * 5, Opinion(S, 1))


@pytest.mark.parametrize(
    ("atoms", "first", "second"),
    [
        ("SSSCC", S, S),
        ("SSCCC", C, C),
        ("SSCC", N, N),
        ("SC", N, C),
        ("SN", N, S),
        ("SNN", C, N),
        ("SSNNN", C, S),
        ("S-", S, S),
        ("-", None, None),
    ],
)
def test_the_atoms_verdict_at_levels_one_and_two(atoms, first, second):
    assert [LEVELS[n].verdicts(signals(atoms), 0)["atoms"] for n in (1, 2)] == [first, second]


def test_the_gate_closes_from_level_two():
    assert set(LEVELS[1].verdicts(signals(), 99).values()) == {S}
    assert set(LEVELS[3].verdicts(signals(), 99).values()) == {N}


@pytest.mark.parametrize(
    ("first", "votes", "samples", "outcome"),
    [
        (S, "SCCSS", 3, (C, 2 / 3)),
        (S, "SCCSS", 5, (S, 3 / 5)),
        (C, "SSCCN", 5, (C, 2 / 5)),
        (None, "SSCCN", 5, (N, 2 / 5)),
        (S, "C--", 3, (C, 1 / 3)),
        (S, "---", 3, (None, 0)),
    ],
)
def test_the_first_reply_has_no_vote_and_only_breaks_ties(first, votes, samples, outcome):
    assert Ballot(first, spelt(votes)).outcome(samples) == outcome


def test_each_signal_can_win_a_three_way_split_and_none_beats_a_majority():
    assert ensemble(Opinion(S, 1), Opinion(C, 0.6), Opinion(N, 1)) == S
    assert ensemble(Opinion(S, 1), Opinion(C, 1), Opinion(N, 1)) == C
    assert ensemble(Opinion(S, 0.5), Opinion(C, 0.6), Opinion(N, 1)) == N
    assert ensemble(Opinion(S, 0.1), Opinion(C, 1), Opinion(S, 0.4)) == S


def test_nothing_of_the_nli_source_reaches_the_forest_without_nli():
    one = signals("S", "CCCCC")
    other = replace(one, nli=Opinion(C, 1), entailment=[0.0] * 5)

    def same(first, second, **given):
        return features(first, 0, **given) == features(second, 0, **given)

    assert same(one, other, has_judge=True, with_nli=False)
    assert not same(one, other, has_judge=True, with_nli=True)
    assert same(one, signals("C", "NNN"), has_judge=False, with_nli=False)


def test_scores_agree_with_scikit_learn_and_no_label_is_wrong():
    truth, given = spelt("SSSSCCCNNN"), spelt("SSC-CCNNNS")
    found = score(1, "vote", truth, given)
    expected = f1_score(truth, list(map(str, given)), labels=LABELS, average="macro")
    assert (found.macro_f1, found.accuracy) == (pytest.approx(expected), 0.6)
    assert found.low < found.macro_f1 < found.high
    assert found.confusion[S] == (2, 1, 0, 1)


def test_the_published_files_load_and_samples_are_balanced_and_seeded():
    folder = shared_data("scifact")
    claims = read_claims(
        find_file(folder, "claims_dev"), read_abstracts(find_file(folder, "corpus"))
    )
    assert Counter(claim.label for claim in claims) == {S: 124, C: 64, N: 112}
    sample = balanced(claims, 31, seed=1)
    assert Counter(claim.label for claim in sample) == {S: 11, C: 10, N: 10}
    assert sample == balanced(claims, 60, seed=1)[:31] != balanced(claims, 31, seed=2)
