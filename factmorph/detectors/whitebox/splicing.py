"""MIND's training data: true openings, and the same with an entity that the model made up."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from factmorph.detectors.whitebox.articles import Article
from factmorph.detectors.whitebox.examples import request_about
from factmorph.detectors.whitebox.tagging import Tagger
from factmorph.harness.hf.model import HuggingFaceModel
from factmorph.harness.hf.tracing import trace, transcript_of
from factmorph.harness.local import Draw
from factmorph.harness.model import Request
from factmorph.harness.traces import Trace
from factmorph.records.replies import Reply
from factmorph.settings.papers import Splicing

_SHORTEST_ENTITY = 3
_NEXT_SENTENCE = re.compile(r"\n|\w{3}[.!?]\W*\s")


@dataclass(frozen=True)
class Splice:
    title: str
    before: str
    entity: str
    invented: str
    after: str

    @property
    def original(self) -> str:
        return (self.before + self.entity + self.after).strip()

    @property
    def text(self) -> str:
        return (self.before + self.invented + self.after).strip()


@dataclass(frozen=True)
class _Gap:
    """An entity that the model did not expect."""

    title: str
    tokens: tuple[str, ...]
    entity: range
    context: tuple[int, ...]
    """The ids of the prompt and of the text before the entity."""


def splice(
    model: HuggingFaceModel, tagger: Tagger, articles: Sequence[Article], how: Splicing
) -> list[Splice]:
    """One pass over an opening tests all its entities. The model then writes only in the gaps."""
    exchanges = [
        (request_about(title), Reply(text=" ".join(sentences[: how.sentences])))
        for title, sentences in articles
    ]
    gaps: list[_Gap] = []
    for index, found in sorted(trace(model, exchanges), key=lambda pair: pair[0]):
        if isinstance(found, Trace):
            title, (ids, start) = articles[index].title, transcript_of(model, *exchanges[index])
            unknown = list(_unknown_entities(found, title, tagger, how.top_k))
            random.Random(f"{how.seed} {title}").shuffle(unknown)
            gaps += [
                _Gap(title, found.texts, entity, ids[: start + entity.start])
                for entity in unknown[: how.per_article]
            ]
    greedy, context = Request(prompt="", logprobs=how.top_k), model.context_length()
    draws = []
    for index, gap in enumerate(gaps):
        limit = len(gap.entity) + how.window + 1
        room = context - len(gap.context) if context else limit
        draws.append(Draw(index, greedy, gap.context, min(limit, room)))
    finished = sorted(model.generate(draws), key=lambda draw: draw.index)
    return [made for draw in finished if (made := _filled(model, gaps[draw.index], draw))]


def _unknown_entities(found: Trace, title: str, tagger: Tagger, top_k: int) -> Iterator[range]:
    for entity in tagger.entities(found.texts):
        name = "".join(found.texts[entity.start : entity.stop]).strip()
        # The prompt gives the title away, and only the text after an entity shows where it ends.
        if len(name) < _SHORTEST_ENTITY or name in title or entity.stop == len(found.texts):
            continue
        if found.ids[entity.start] not in found.top_ids[entity.start, :top_k]:
            yield entity


def _filled(model: HuggingFaceModel, gap: _Gap, draw: Draw) -> Splice | None:
    """Cut the model's words where it could take up the original text again."""
    before, entity, after = (
        gap.tokens[: gap.entity.start],
        "".join(gap.tokens[gap.entity.start : gap.entity.stop]),
        gap.tokens[gap.entity.stop :],
    )
    resumption = next((token.strip() for token in after if token.strip()), None)
    written = model.tokenizer.pieces(draw.tokens)
    for length, (_, likeliest) in enumerate(draw.logprobs):
        invented = "".join(written[:length])
        if _NEXT_SENTENCE.search(invented):
            return None
        within_word = not written[length] or written[length][0].isalnum()
        if within_word or not any(map(str.isalnum, invented)):
            continue
        if resumption in {model.tokenizer.piece(token).strip() for token, _ in likeliest}:
            old, new = entity.strip().casefold(), invented.strip().casefold()
            if old in new or new in old:
                return None
            return Splice(gap.title, "".join(before), entity, invented, "".join(after))
    return None
