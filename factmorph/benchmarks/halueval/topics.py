"""The topics of a data or results file, by latent Dirichlet allocation."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from factmorph.benchmarks.halueval.data import (
    GENERAL,
    GENERAL_DATA,
    NO_JUDGEMENT,
    SUMMARIZATION,
    Task,
    pair_layout,
    says_yes,
)
from factmorph.benchmarks.halueval.records import Topic, Topics
from factmorph.encoders.networks import load_spacy
from factmorph.errors import InvalidInput
from factmorph.records.evaluations import Point
from factmorph.records.rates import Rate
from factmorph.runs.progress import Progress
from factmorph.settings import Settings
from factmorph.stats import rate
from factmorph.tables import read_table
from factmorph.tables.rows import Layout, Row
from factmorph.terminal import clipped, one_line

_TOPICS = {"all": 10, "failed": 5}
_TERMS = 10
_PASSES = 20
_LONGEST_TEXT = 50_000


class Modelling(Settings):
    category: Literal["all", "failed"]
    topics: int | None = Field(ge=2, le=100)
    min_texts: int | None = Field(ge=1)
    seed: int = Field(ge=0, lt=2**31)
    spacy_model: str


class Text(NamedTuple):
    text: str
    failed: bool | None
    """None if it could not fail: it is a right text, or nothing judged it."""


class Corpus(NamedTuple):
    texts: list[Text]
    failure: str
    """"missed" in a results file, "hallucinated" in the general data, and otherwise empty."""


def analyse(task: Task, path: Path, how: Modelling, encoding: str, progress: Progress) -> Topics:
    texts, failure = read_corpus(task, path, encoding)
    if how.category == "failed":
        texts = [each._replace(failed=None) for each in texts if each.failed]
    if not texts:
        hint = "Use --category all" if failure else "Name a file that `halueval evaluate` wrote"
        raise InvalidInput(f"{path} holds no failed sample. {hint}.")
    # HaluEval's 20 suits its 10,000 rows, and would leave a small file no terms.
    min_texts = how.min_texts or min(max(len(texts) // 100, 2), 20)
    terms = list(progress.over(_terms_of(texts, how.spacy_model), "Texts", len(texts)))
    count = how.topics or _TOPICS[how.category]
    topics, vocabulary = find_topics(texts, terms, count=count, min_texts=min_texts, seed=how.seed)
    return Topics(
        task=task.name,
        source=str(path),
        category=how.category,
        failure=failure,
        texts=len(texts),
        without_terms=len(texts) - sum(topic.texts for topic in topics),
        vocabulary=vocabulary,
        min_texts=min_texts,
        failure_rate=_failure_rate(texts),
        topics=topics,
    )


def read_corpus(task: Task, path: Path, encoding: str) -> Corpus:
    results = Layout(
        f"{task.name} results",
        (task.context, task.text, "ground_truth", "judgement"),
        ("knowledge",),
        # HaluEval misspells the field in the rows whose judgement failed.
        {"knowledge": ("knowlwdge",)},
    )
    data = GENERAL_DATA if task == GENERAL else pair_layout(task)
    rows = list(read_table(path, [results, data], encoding=encoding))
    if any(row.header.layout != rows[0].header.layout for row in rows):
        raise InvalidInput(f"{path} mixes results with data. Give each its own file.")
    if rows[0].header.layout == results:
        return Corpus([Text(_text(task, row), _missed(row)) for row in rows], "missed")
    if task == GENERAL:
        texts = [Text(_text(task, row), says_yes(row, "hallucination")) for row in rows]
        return Corpus(texts, "hallucinated")
    return Corpus([Text(_text(task, row), None) for row in rows], "")


def _terms_of(texts: Sequence[Text], spacy_model: str) -> Iterator[list[str]]:
    """The lemmas of nouns and adjectives, and each pair of them that stands together."""
    pipeline = load_spacy(
        spacy_model, exclude=["parser", "ner", "senter"], needed_for="Finding topics"
    )
    for words in pipeline.pipe((x.text[:_LONGEST_TEXT] for x in texts), batch_size=64):
        lemmas = [word.lemma_.lower() if _tells_a_topic(word) else "" for word in words]
        yield [*filter(None, lemmas), *(f"{a} {b}" for a, b in pairwise(lemmas) if a and b)]


def find_topics(
    texts: Sequence[Text], terms: Sequence[list[str]], *, count: int, min_texts: int, seed: int
) -> tuple[list[Topic], int]:
    """The topics, largest first, and the size of the vocabulary."""
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(analyzer=list, min_df=min_texts, max_df=0.5)
    try:
        counts = counter.fit_transform(terms)
    except ValueError:
        counts = np.zeros((0, 0))
    if counts.shape[1] < count:
        raise InvalidInput(
            f"Too few terms occur in at least {min_texts:,} and at most half of the {len(texts):,} "
            f"texts to make {count} topics. Give more texts, or lower --min-texts or --topics."
        )
    with_terms = np.flatnonzero(counts.getnnz(axis=1))
    model = LatentDirichletAllocation(count, max_iter=_PASSES, random_state=seed)
    shares = model.fit_transform(counts[with_terms])
    weights = model.components_ / model.components_.sum(axis=1, keepdims=True)
    names, main, topics = counter.get_feature_names_out(), shares.argmax(axis=1), []
    for number, place in enumerate(_places(weights)):
        own = [texts[at] for at in with_terms[main == number]]
        likeliest = np.argsort(-weights[number], kind="stable")[:_TERMS]
        topic = Topic(
            terms={names[at]: round(weights[number, at], 4) for at in likeliest},
            texts=len(own),
            example=clipped(one_line(texts[with_terms[shares[:, number].argmax()]].text), 200),
            place=place,
            failure_rate=_failure_rate(own),
        )
        topics.append(topic)
    return sorted(topics, key=lambda topic: -topic.texts), len(names)


def _failure_rate(texts: Sequence[Text]) -> Rate | None:
    return rate((each.text, each.failed) for each in texts if each.failed is not None)


def _text(task: Task, row: Row) -> str:
    """The parts that HaluEval takes."""
    if task == SUMMARIZATION:
        return row.text(task.text) or row.text(task.right)
    parts = (task.context, task.text) if task == GENERAL else ("knowledge", task.context)
    return " ".join(map(row.text, parts)).strip()


def _missed(row: Row) -> bool | None:
    if not says_yes(row, "ground_truth") or row.text("judgement") == NO_JUDGEMENT:
        return None
    return not says_yes(row, "judgement")


def _tells_a_topic(word: Any) -> bool:
    return bool(
        word.pos_ in ("NOUN", "ADJ") and word.is_alpha and not word.is_stop and word.text[1:]
    )


def _places(weights: Any) -> list[Point]:
    """Hellinger distances, scaled to a plane. Principal components would stack unlike topics."""
    from sklearn.manifold import smacof
    from sklearn.metrics import euclidean_distances

    places, _ = smacof(euclidean_distances(np.sqrt(weights / 2)), n_init=4, random_state=0)
    return [(x, y) for x, y in places.round(4).tolist()]
