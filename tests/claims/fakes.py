"""Stand-ins that go by words, so that a test knows every label beforehand."""

import json
import re

from factmorph.encoders.entailment import Entailment
from factmorph.records.replies import Reply


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


def by_words(evidence, claim):
    missing = _words(claim) - _words(evidence)
    return "SUPPORT" if not missing else "CONTRADICT" if len(missing) == 1 else "NEI"


class WordNli:
    max_tokens = 60

    def __init__(self):
        self.pairs = []

    def count_tokens(self, text):
        return len(text.split())

    def probabilities(self, pairs):
        self.pairs += pairs
        found = {
            "SUPPORT": Entailment(0.9, 0.05, 0.05),
            "CONTRADICT": Entailment(0.05, 0.05, 0.9),
            "NEI": Entailment(0.05, 0.9, 0.05),
        }
        return [found[by_words(*pair)] for pair in pairs]


class WordJudge:
    """Splits at "and". After `calls_left` calls it fails."""

    def __init__(self, calls_left=float("inf")):
        self.prompts, self.calls_left = [], calls_left

    def __call__(self, prompt):
        if len(self.prompts) >= self.calls_left:
            raise RuntimeError("the judge is down")
        self.prompts.append(prompt)
        if sentence := re.search(r"^Sentence: (\w+)(.*)", prompt, re.M):
            return "\n".join(f"- {sentence[1]}{part}" for part in sentence[2].split(" and"))
        evidence, claim = re.match(r"Evidence: (.*)\n\nClaim: (.*)", prompt).groups()
        return f"{by_words(evidence, claim)}. {claim}"


def scripted(reply_to):
    """An `ask` whose replies come from a function of the request: text, or a whole `Reply`."""

    def ask(requests):
        for key, request in reversed(list(requests)):
            reply = reply_to(request)
            yield key, reply if isinstance(reply, Reply) else Reply(text=reply)

    return ask


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_scifact(folder):
    """Three claims on each abstract, one of each label. Eight abstracts train and two test."""
    folder.mkdir()
    corpus, claims = [], []
    for doc in range(10):
        finding = f"Drug{doc} strongly slows tumour growth in mice{doc}."
        abstract = ["We ran a trial.", finding, "More work is needed.", "Funding was public."]
        corpus.append({"doc_id": doc, "title": "A trial", "abstract": abstract})
        texts = {
            "SUPPORT": finding,
            "CONTRADICT": finding.replace("slows", "speeds"),
            None: f"Owls{doc} hunt voles at dusk.",
        }
        for label, text in texts.items():
            evidence = {str(doc): [{"sentences": [1], "label": label}]} if label else {}
            claims.append(
                {"id": len(claims), "claim": text, "evidence": evidence, "cited_doc_ids": [doc]}
            )
    write_lines(folder / "corpus.jsonl", corpus)
    write_lines(folder / "claims_train.jsonl", claims[:24])
    write_lines(folder / "claims_dev.jsonl", claims[24:])
    return folder
