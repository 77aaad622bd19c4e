"""stanza's models and CoreNLP are not needed: parses come from CoNLL-U, OpenIE from a stand-in."""

import ast
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from factmorph.api.running import run
from factmorph.errors import BrokenRun, InvalidInput
from factmorph.oracles.reasons.parsers import document_triples
from factmorph.records.replies import Reply
from factmorph.runs.reasons import open_checker
from factmorph.settings.jobs import Reasons
from tests.diagnosis.proved import KYOTO

pytestmark = pytest.mark.slow

# Each word is form/part of speech/head/relation.
IN_PREFECTURE = (
    "Kyoto/PROPN/5/nsubj is/AUX/5/cop in/ADP/5/case Kyoto/PROPN/5/compound Prefecture/PROPN/0/root"
)
WHICH_LIES = (
    f"{IN_PREFECTURE} which/PRON/7/nsubj lies/VERB/5/acl:relcl in/ADP/9/case Japan/PROPN/7/obl"
)
PARSES = [
    (IN_PREFECTURE, [("Kyoto", "is in", "Kyoto Prefecture", True)]),
    (
        WHICH_LIES,
        [
            ("Kyoto", "is in", "Kyoto Prefecture", True),
            ("Kyoto Prefecture", "lies in", "Japan", True),
        ],
    ),
    (
        "Kyoto/PROPN/5/nsubj is/AUX/5/cop n't/PART/5/advmod in/ADP/5/case China/PROPN/0/root",
        [("Kyoto", "is in", "China", False)],
    ),
    (
        "Tokyo/PROPN/4/nsubj is/AUX/4/cop the/DET/4/det capital/NOUN/0/root of/ADP/6/case "
        "Japan/PROPN/4/nmod",
        [("Tokyo", "is capital of", "Japan", True)],
    ),
    (
        "Japan/PROPN/3/nmod:poss 's/PART/1/case capital/NOUN/5/nsubj "
        "is/AUX/5/cop Tokyo/PROPN/0/root",
        [("Tokyo", "is capital of", "Japan", True)],
    ),
    (
        "Isaac/PROPN/4/nsubj:pass Newton/PROPN/1/flat was/AUX/4/aux:pass born/VERB/0/root "
        "in/ADP/6/case 1643/NUM/4/obl and/CCONJ/8/cc died/VERB/4/conj in/ADP/10/case "
        "London/PROPN/8/obl",
        [
            ("Isaac Newton", "was born in", "1643", True),
            ("Isaac Newton", "died in", "London", True),
        ],
    ),
    (
        "Spain/PROPN/2/nsubj borders/VERB/0/root France/PROPN/2/obj and/CCONJ/5/cc "
        "Portugal/PROPN/3/conj",
        [("Spain", "borders", "France", True), ("Spain", "borders", "Portugal", True)],
    ),
    (
        "Jaws/PROPN/4/nsubj is/AUX/4/cop a/DET/4/det film/NOUN/0/root directed/VERB/4/acl "
        "by/ADP/7/case Spielberg/PROPN/5/obl",
        [("Jaws", "is", "film", True), ("Jaws", "directed by", "Spielberg", True)],
    ),
    ("Yes/INTJ/0/root", []),
]


def document(*sentences):
    from stanza.utils.conll import CoNLL

    def line(number, word):
        form, upos, head, relation = word.split("/")
        return "\t".join([str(number), form, form, upos, "_", "_", head, relation, "_", "_"])

    blocks = ("\n".join(line(*each) for each in enumerate(s.split(), 1)) for s in sentences)
    return CoNLL.conll2doc(input_str="\n\n".join(blocks) + "\n\n")


@pytest.mark.parametrize(("parse", "triples"), PARSES)
def test_triples_come_from_a_dependency_parse(parse, triples):
    assert document_triples(document(parse)) == [triples]


def test_a_pronoun_stands_for_the_subject_before_it():
    second = "It/PRON/2/nsubj faces/VERB/0/root Osaka/PROPN/2/obj"
    assert document_triples(document(IN_PREFECTURE, second))[1] == [
        ("Kyoto", "faces", "Osaka", True)
    ]


def test_the_oracle_works_from_stanzas_parse(monkeypatch):
    monkeypatch.setattr("stanza.Pipeline", lambda *_, **__: lambda text: document(WHICH_LIES))
    checker = open_checker(Reasons(extractor="stanza", embedder=None))
    reply = Reply(text="Yes.\n1. Kyoto is in Kyoto Prefecture, which lies in Japan.")
    assert checker.check(KYOTO, reply, "correct").outcome == "correct"


def test_missing_stanza_models_give_the_command_that_gets_them(monkeypatch, tmp_path):
    import stanza

    pipeline = stanza.Pipeline
    monkeypatch.setattr(stanza, "Pipeline", lambda *a, **k: pipeline(*a, dir=str(tmp_path), **k))
    with pytest.raises(InvalidInput, match=r'stanza\.download\("en"\)'):
        open_checker(Reasons(extractor="stanza", embedder=None))


class OpenIE(BaseHTTPRequestHandler):
    """It knows one relation, and drops a "not" as OpenIE may."""

    def do_GET(self):
        self._send(200, b"pong\n")

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        properties = ast.literal_eval(parse_qs(urlsplit(self.path).query)["properties"][0])
        if "openie" not in properties["annotators"] or self.server.fails_on in text:
            return self._send(500, b"java.lang.OutOfMemoryError")
        ends = (line.replace(" not", "").rstrip(".").split(" is in ") for line in text.split("\n"))
        sentences = [
            {"openie": [{"subject": e[0], "relation": "is in", "object": o} for o in e[1:]]}
            for e in ends
        ]
        return self._send(200, json.dumps({"sentences": sentences}).encode())

    def _send(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def corenlp():
    with HTTPServer(("127.0.0.1", 0), OpenIE) as server:
        server.fails_on = "nothing"
        url = f"http://127.0.0.1:{server.server_port}"
        server.reasons = Reasons(extractor="corenlp", embedder=None, corenlp_url=url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


REPLY = "Yes.\n1. Kyoto is in Kyoto Prefecture.\n2. Kyoto Prefecture is in Japan."


def test_the_oracle_works_from_openie_and_trusts_no_triple_that_lost_its_not(corenlp):
    reply = Reply(text=f"{REPLY}\n3. Japan is not in Kyoto.")
    found = open_checker(corenlp.reasons).check(KYOTO, reply, "correct")
    assert (found.outcome, len(found.triples)) == ("correct", 2)


def test_a_failing_server_is_found_before_the_model_is_asked(corenlp, tmp_path):
    corenlp.fails_on, asked = "", []
    with pytest.raises(InvalidInput, match=r"OutOfMemoryError.*--corenlp-url"):
        run([KYOTO], model=asked.append, output=tmp_path / "run", reasons=corenlp.reasons)
    assert not asked


def test_a_server_that_fails_later_leaves_a_run_that_resumes(corenlp, tmp_path):
    asked = []

    def model(prompt):
        asked.append(prompt)
        return REPLY

    corenlp.fails_on = "Kyoto"
    with pytest.raises(BrokenRun, match="CoreNLP"):
        run([KYOTO], model=model, output=tmp_path / "run", reasons=corenlp.reasons)
    corenlp.fails_on = "nothing"
    [result] = run([KYOTO], model=model, output=tmp_path / "run", reasons=corenlp.reasons).results()
    assert (result.reasons.outcome, len(asked)) == ("correct", 1)
