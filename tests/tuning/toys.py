"""A tiny random BERT, and tasks that it learns in a second."""

import json
import re

import torch
import transformers

from factmorph.encoders.entailment import KNOWN_PAIRS, Entailment
from tests.benchmarks.data_sets import lines, write

# The toy task is to vary the three plain cases that an NLI model must get right at load.
_PLAIN = dict(zip(Entailment._fields, KNOWN_PAIRS, strict=True))
_OTHER_WORDS = "which river runs through town venn tarn lies dry filler sep ?"
_WORDS = sorted(set(re.findall(r"\w+|[.?]", f"{KNOWN_PAIRS} {_OTHER_WORDS}".lower())))
_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def save_tiny_bert(folder, labels=None):
    digits = [mark + digit for mark in ("", "##") for digit in "0123456789"]
    vocabulary = {word: at for at, word in enumerate([*_SPECIAL, *_WORDS, *digits])}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=64,
        initializer_range=0.2,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        **({"id2label": dict(enumerate(labels))} if labels else {}),
    )
    torch.manual_seed(0)
    kind = transformers.BertForSequenceClassification if labels else transformers.BertForMaskedLM
    network = kind(config)
    # Random positions would drown the words, and take far longer to unlearn.
    network.bert.embeddings.position_embeddings.weight.data *= 0.05
    network.save_pretrained(folder)
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder


def pairs(numbers):
    return [
        {"premise": f"{number:02} {premise}", "hypothesis": hypothesis, "label": label}
        for number in numbers
        for label, (premise, hypothesis) in _PLAIN.items()
    ]


def write_pairs(path, numbers=range(10)):
    return write(path, lines(pairs(numbers)))


def answer_rows(count=60):
    """Only the passages for question and answer tell the label."""
    return [
        {
            "question": f"Which river runs through town {number}?",
            "generated_answer": "The Venn.",
            "question_only_passages": "The town lies dry.",
            "qa_combined_passages": "The town lies dry."
            if number % 2
            else "The Venn runs through.",
            "label": number % 2,
        }
        for number in range(count)
    ]


def write_answers(path, rows=None):
    return write(path, json.dumps(rows or answer_rows()))
