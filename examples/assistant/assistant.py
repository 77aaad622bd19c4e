"""The shop assistant of Tarnwick Outdoor, an invented company: BM25, then a local model."""

import re
from functools import cache
from pathlib import Path
from threading import Lock

import tantivy
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedModel

MODEL = "google/flan-t5-small"
DOCUMENTS = Path(__file__).with_name("documents")
ANSWER_PROMPT = "{passages}\n\nQuestion: {question}\nAnswer:"
POLISH_PROMPT = "Add punctuation: {answer}."
HANDOVER = "Let me pass you to a colleague."

_tokenizer = AutoTokenizer.from_pretrained(MODEL)
_one_at_a_time = Lock()


@cache
def _model() -> PreTrainedModel:
    return AutoModelForSeq2SeqLM.from_pretrained(MODEL)


@cache
def _index() -> tantivy.Index:
    fields = tantivy.SchemaBuilder().add_text_field("title", stored=True)
    index = tantivy.Index(fields.add_text_field("text", stored=True).build())
    writer = index.writer(num_threads=1)
    for path in sorted(DOCUMENTS.glob("*.md")):
        title, _, text = path.read_text(encoding="utf-8").partition("\n")
        writer.add_document(tantivy.Document(title=title.strip("# "), text=" ".join(text.split())))
    writer.commit()
    index.reload()
    return index


def retrieve(question: str) -> list[dict[str, str]]:
    """The documents whose titles the question names."""
    words = re.findall(r"\w+", question.lower())
    searcher = _index().searcher()
    hits = searcher.search(_index().parse_query(" ".join(words), ["title", "text"]), 3).hits
    found = [searcher.doc(address) for _, address in hits]
    return [
        {"title": document["title"][0], "text": document["text"][0]}
        for document in found
        if document["title"][0].lower() in question.lower()
    ]


@cache  # Greedy decoding always gives the same reply.
def _ask(prompt: str, most_tokens: int) -> str:
    inputs = _tokenizer(prompt, return_tensors="pt")
    [tokens] = _model().generate(**inputs, max_new_tokens=most_tokens)
    return str(_tokenizer.decode(tokens, skip_special_tokens=True))


def answer(question: str) -> dict[str, object]:
    with _one_at_a_time:
        contexts = retrieve(question)
        if not contexts:
            return {"answer": HANDOVER, "contexts": []}
        passages = "\n".join(context["text"] for context in contexts)
        found = _ask(ANSWER_PROMPT.format(passages=passages, question=question), 12)
        return {"answer": _ask(POLISH_PROMPT.format(answer=found), 24), "contexts": contexts}
