"""A fetch is polite, and a fault never passes for a missing fact."""

import json
import re
import socket
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from factmorph.errors import InvalidInput
from factmorph.facts.fetch.client import FetchStopped
from tests.facts import wikimedia as faults
from tests.facts.fetching import CONTACT, fetch
from tests.facts.wikibase import item
from tests.facts.wikimedia import Response, serving
from tests.support import factmorph

EVERYTHING = {"category": "culture", "article": "marsh hen", "limit": 20}


@pytest.fixture
def clean(wikimedia, tmp_path):
    """What a fetch gives when nothing goes wrong."""
    digest = fetch(wikimedia, tmp_path / "clean" / "facts.db", **EVERYTHING).meta["digest"]
    wikimedia.requests.clear()
    return digest


def test_requests_name_the_client_and_its_operator_and_send_maxlag(wikimedia, db):
    fetch(wikimedia, db, **EVERYTHING)
    for request in wikimedia.requests:
        assert re.match(rf"factmorph/\d\S+ \({CONTACT}\) ", request.headers["User-Agent"])
        assert "gzip" in request.headers["Accept-Encoding"]
        assert request.service == "sparql" or request.parameters["maxlag"] == "5"


def test_batches_are_as_large_as_allowed_and_nothing_is_asked_twice(db):
    items = [item(f"Q{n}", f"Item {n}") for n in range(1, 121)]
    with serving(items) as wikimedia:
        assert len(fetch(wikimedia, db, article=list(wikimedia.pages)).entities) == 120
    assert [asked["ids"].count("|") + 1 for asked in wikimedia.asked("wikidata")] == [50, 50, 20]
    titles = [asked["titles"].count("|") + 1 for asked in wikimedia.asked("wikipedia")]
    assert titles == [50, 50, 20, *[20] * 6]


def test_requests_are_paced(wikimedia, db, waits):
    fetch(wikimedia, db, entity="Q100", rpm=0.01)
    assert waits == pytest.approx([6000] * (len(wikimedia.requests) - 1), rel=0.05)


def test_it_rests_after_a_slow_reply(wikimedia, db, waits, monkeypatch):
    monkeypatch.setattr("factmorph.facts.fetch.client._SLOW", 0)
    fetch(wikimedia, db, entity="Q130")
    assert len(waits) == 1
    assert waits[0] <= 5


def maxlag(_):
    return faults.api_error("maxlag")._replace(headers=(("Retry-After", "7"),))


@pytest.mark.parametrize(
    ("service", "fault", "wait"),
    [
        ("sparql", faults.throttled(42), 42),
        ("sparql", faults.throttled(), 60),
        ("wikidata", faults.throttled(9, status=503), 9),
        ("wikidata", maxlag, 7),
        ("wikipedia", lambda _: faults.api_error("maxlag"), 5),
        ("wikipedia", lambda _: faults.api_error("ratelimited"), 60),
    ],
)
def test_it_waits_as_long_as_told(wikimedia, db, clean, waits, service, fault, wait):
    wikimedia.faults[service].extend([fault] * 8)
    assert fetch(wikimedia, db, **EVERYTHING).meta["digest"] == clean
    assert waits == [wait] * 8


def test_the_query_services_lag_does_not_hold_up_reading(wikimedia, db, clean, waits):
    wikimedia.lag = "wikibase-queryservice"
    assert fetch(wikimedia, db, **EVERYTHING).meta["digest"] == clean
    assert not waits
    polite = ["maxlag" in asked for asked in wikimedia.asked("wikidata")]
    assert polite == [True, False] * (len(polite) // 2)


def test_the_databases_lag_is_waited_for(wikimedia, db, waits):
    wikimedia.lag = "db"
    with pytest.raises(FetchStopped, match="is busy"):
        fetch(wikimedia, db, entity="Q130")
    assert all("maxlag" in asked for asked in wikimedia.asked("wikidata"))
    assert sum(waits) == 900


def test_retry_after_may_be_a_date(wikimedia, db, waits):
    then = format_datetime(datetime.now(UTC) + timedelta(seconds=800), usegmt=True)
    wikimedia.faults["wikidata"].append(faults.throttled(then))
    fetch(wikimedia, db, entity="Q130")
    assert waits == [pytest.approx(800, abs=200)]


def test_waiting_is_bounded(wikimedia, db, waits):
    wikimedia.faults["wikidata"].append(faults.throttled(3600))
    with pytest.raises(FetchStopped, match=r"wait of 3,600 s.*same command to resume"):
        fetch(wikimedia, db, entity="Q130")
    assert not waits


def drops_an_entity(right):
    reply = json.loads(right.body)
    reply["entities"].popitem()
    return faults.as_json(reply)


@pytest.mark.parametrize(
    ("service", "fault"),
    [
        *(
            (service, fault)
            for service in ("sparql", "wikidata", "wikipedia")
            for fault in (faults.connection_broken, faults.ends_early, lambda _: Response(b"", 502))
        ),
        ("sparql", faults.ends_in_a_trace),
        ("sparql", lambda right: faults.ends_in_a_trace(right)._replace(promised=10**6)),
        ("sparql", lambda _: Response(faults.JAVA_TRACE, 500)),
        ("sparql", lambda _: Response(b"upstream request timeout", 504)),
        ("sparql", faults.qlever_times_out),
        ("wikidata", faults.truncated),
        ("wikidata", drops_an_entity),
        ("wikidata", lambda _: faults.api_error("internal_api_error_DBQueryError")),
    ],
)
def test_a_cut_off_reply_changes_nothing(wikimedia, db, clean, waits, service, fault):
    wikimedia.faults[service].append(fault)
    assert fetch(wikimedia, db, **EVERYTHING).meta["digest"] == clean
    assert not wikimedia.faults[service]


GIVING_UP = [
    faults.ends_in_a_trace,
    faults.qlever_times_out,
    faults.qlever_times_out_while_sending,
    faults.qlever_error(500, "Tried to allocate 6.2 GB, but only 1.4 GB were available"),
]


@pytest.mark.parametrize("slow", GIVING_UP)
def test_a_query_that_times_out_is_split_until_it_does_not(wikimedia, db, clean, waits, slow):
    count = faults.no_fault
    wikimedia.faults["sparql"].extend([count, slow, slow, slow])
    assert fetch(wikimedia, db, **EVERYTHING).meta["digest"] == clean
    slices = [
        re.findall(r"OFFSET (\d+) LIMIT (\d+)", q["query"]) for q in wikimedia.asked("sparql")
    ]
    assert [tuple(map(int, found[0])) for found in slices if found][:7] == [
        *((0, 30), (0, 15), (0, 7), (0, 3), (3, 4), (7, 8), (15, 15))
    ]
    assert not waits


def test_a_query_that_stays_slow_is_soon_given_up(wikimedia, db):
    wikimedia.faults["sparql"].extend([faults.no_fault, *[faults.qlever_times_out] * 20])
    with pytest.raises(FetchStopped, match="timed out"):
        fetch(wikimedia, db, category="culture")
    assert len(wikimedia.requests) == 6


@pytest.mark.parametrize("slow", GIVING_UP)
def test_a_users_query_that_times_out_is_not_half_used(wikimedia, db, tmp_path, slow):
    query = tmp_path / "query.rq"
    query.write_text("SELECT ?item { ?item wdt:P31 wd:Q11424 }")
    wikimedia.faults["sparql"].append(slow)
    with pytest.raises(InvalidInput, match="add a LIMIT"):
        fetch(wikimedia, db, sparql=query)
    assert not wikimedia.asked("wikidata")


def stop_after(wikimedia, db, service, requests):
    wikimedia.faults[service].extend([faults.no_fault] * requests + [faults.ends_early] * 5)
    with pytest.raises(FetchStopped, match="broke off"):
        fetch(wikimedia, db, **EVERYTHING)
    return [request.parameters for request in wikimedia.requests[:-5]]


@pytest.mark.parametrize("service", ["sparql", "wikidata", "wikipedia"])
def test_a_stopped_fetch_keeps_the_old_base_and_resumes(wikimedia, db, clean, waits, service):
    fetch(wikimedia, db, entity="Q130")
    old = db.read_bytes()
    wikimedia.requests.clear()
    answered = stop_after(wikimedia, db, service, 2 if service != "wikipedia" else 1)
    assert db.read_bytes() == old
    assert all(n <= wait <= 2 * n for n, wait in zip([1, 2, 4, 8], waits, strict=True))

    wikimedia.requests.clear()
    assert fetch(wikimedia, db, **EVERYTHING).meta["digest"] == clean
    assert not [request for request in wikimedia.requests if request.parameters in answered]
    assert sorted(path.name for path in db.parent.iterdir()) == ["clean", "facts.db"]


def test_a_finished_fetch_is_never_reused(wikimedia, db):
    fetch(wikimedia, db, entity="Q130")
    wikimedia.entities["Q130"] = item("Q130", "biota")
    assert fetch(wikimedia, db, entity="Q130").entities["Q130"].label == "biota"


@pytest.mark.parametrize("change", ["age", "endpoint"])
def test_an_old_or_foreign_fetch_starts_again(wikimedia, db, waits, monkeypatch, change):
    stop_after(wikimedia, db, "wikidata", 1)
    wikimedia.requests.clear()
    if change == "age":
        monkeypatch.setattr("factmorph.facts.fetch.store.SHELF_LIFE", timedelta(0))
    else:
        wikimedia.urls["wikidata_url"] += "/"
    fetch(wikimedia, db, **EVERYTHING)
    assert "Q100" in wikimedia.ids_asked()


def test_two_fetches_do_not_share_an_output(wikimedia, db):
    with closing(sqlite3.connect(f"{db}.fetching")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(InvalidInput, match="Another fetch"):
            fetch(wikimedia, db, entity="Q130")


def test_another_file_is_not_overwritten(wikimedia, db):
    db.write_text("my notes")
    with pytest.raises(InvalidInput, match="not a fact base"):
        fetch(wikimedia, db, entity="Q130")
    assert not wikimedia.requests


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (Response(b"<p>Banned\x1b[2J</p>", 403), r"HTTP 403 \(Banned\\x1b\[2J\).*--contact"),
        (
            faults.qlever_error(400, "No prefix <x>")(None),
            r"400 \(No prefix <x>\). Check the query",
        ),
        (Response(b"<html>Main Page</html>"), "does not answer in JSON"),
        (Response(b'{"hello": 1}'), "does not answer as Wikimedia's"),
    ],
)
def test_a_refusal_is_explained_and_not_retried(wikimedia, db, response, message):
    wikimedia.faults["wikidata"].append(lambda _: response)
    with pytest.raises(InvalidInput, match=message):
        fetch(wikimedia, db, entity="Q130")
    assert len(wikimedia.requests) == 1


def test_a_reply_past_the_limit_is_dropped(wikimedia, db, monkeypatch):
    monkeypatch.setattr("factmorph.facts.fetch.client.MAX_REPLY", 10)
    with pytest.raises(FetchStopped, match="more than the limit"):
        fetch(wikimedia, db, entity="Q130")


def test_an_unreachable_server_is_exit_3_and_leaves_nothing(wikimedia, db):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}/"
        flags = [f"--{name.replace('_', '-')}={url}" for name in wikimedia.urls]
        done = factmorph("facts", "fetch", "--entity=Q1", f"--contact={CONTACT}", "-o", db, *flags)
    assert done.returncode == 3
    assert done.stderr.splitlines()[-1].startswith(f"error: {url} cannot be reached")
    assert not list(db.parent.iterdir())
