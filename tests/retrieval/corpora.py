"""A small corpus that every kind of index is held to."""

import json

TOWNS = [
    {"id": "z", "title": "Zürich", "text": "The largest city of Switzerland lies on a lake."},
    {"id": "k", "title": "Kyoto", "text": "Emperors lived here. Its temples draw many visitors."},
    {"id": "l", "title": "Lima", "sentences": ["The capital of Peru.", "It hardly ever rains."]},
    {"id": "o", "title": "Oslo", "text": "The capital of Norway is a city on a fjord."},
]


def write_corpus(path, rows=TOWNS):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def ids(hits):
    return [hit.id for hit in hits]
