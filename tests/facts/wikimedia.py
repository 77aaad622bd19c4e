"""Wikidata's API, its query service and Wikipedia's API on loopback, with faults on demand.

Queries run on a real SPARQL engine. A request past a documented limit is refused as it is there.
"""

import json
import re
import threading
from collections import defaultdict, deque
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from pyoxigraph import Literal, NamedNode, Quad, QueryResultsFormat, Store

PREFIXES = {
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "p": "http://www.wikidata.org/prop/",
    "ps": "http://www.wikidata.org/prop/statement/",
    "schema": "http://schema.org/",
    "wikibase": "http://wikiba.se/ontology#",
}
DATE_TIME = NamedNode("http://www.w3.org/2001/XMLSchema#dateTime")
JAVA_TRACE = (
    b"SPARQL-QUERY: queryStr=SELECT\njava.util.concurrent.TimeoutException\n\tat java.util."
)


class Request(NamedTuple):
    service: str
    method: str
    parameters: dict
    headers: dict


class Response(NamedTuple):
    body: bytes
    status: int = 200
    headers: tuple = ()
    promised: int | None = None
    """The Content-Length, where the connection is to break before that much is sent."""


def as_json(value, **more):
    return Response(json.dumps(value).encode(), **more)


def api_error(code, **more):
    return as_json({"error": {"code": code, "info": code, **more}})


# Faults: each turns the right response into a wrong one.


def throttled(retry_after=None, status=429):
    headers = (("Retry-After", str(retry_after)),) if retry_after is not None else ()
    return lambda _: Response(b"Too Many Requests", status, headers)


def connection_broken(right):
    return Response(right.body[: len(right.body) // 2], promised=len(right.body))


def ends_early(right):
    return Response(right.body[: len(right.body) // 2])


def ends_in_a_trace(right):
    return Response(right.body[: len(right.body) // 2] + JAVA_TRACE)


def qlever_error(status, exception):
    fields = {"query": "SELECT " * 50, "status": "ERROR", "resultsize": 0, "exception": exception}
    return lambda _: as_json(fields, status=status)


qlever_times_out = qlever_error(429, "Operation timed out. Last operation: Join on ?item")


def qlever_times_out_while_sending(right):
    note = b"\n !!!!>># An error has occurred while exporting the query result.\n"
    return Response(right.body[: len(right.body) // 2] + note + b"Operation timed out.")


def truncated(right):
    """Every entity is there, but the last has lost its statements."""
    reply = json.loads(right.body)
    list(reply["entities"].values())[-1].pop("claims", None)
    warning = "This result was truncated because it would otherwise be larger than the limit"
    return as_json({**reply, "warnings": {"result": {"warnings": warning}}})


def no_fault(right):
    return right


class Wikimedia:
    def __init__(self, entities):
        self.entities = {entity["id"]: entity for entity in entities}
        self.graph = Store()
        self.graph.extend(quad for entity in self.entities.values() for quad in _truthy(entity))
        self.redirects = {}
        self.pages = {
            title: {
                "pageprops": {"wikibase_item": id_},
                "extract": f"{title} is a subject of Wikipedia. It has a second sentence.",
            }
            for id_, entity in self.entities.items()
            if (title := (entity.get("sitelinks") or {}).get("enwiki", {}).get("title"))
        }
        self.page_redirects = {}
        self.categories = {}
        self.pages_a_reply = 500
        self.lag = None
        """The `type` of a lag that Wikidata's API reports to each request that has `maxlag`."""
        self.faults = defaultdict(deque)
        self.requests = []
        self.urls = {}

    def asked(self, service):
        return [request.parameters for request in self.requests if request.service == service]

    def ids_asked(self):
        return [id_ for asked in self.asked("wikidata") for id_ in asked["ids"].split("|")]

    def respond(self, request):
        self.requests.append(request)
        if not re.match(r"\S+/\S+ \(.*(@|http).*\)", request.headers.get("User-Agent", "")):
            return Response(b"Please set a user-agent and respect our robot policy", 403)
        right = getattr(self, f"_{request.service}")(request.parameters)
        faults = self.faults[request.service]
        return faults.popleft()(right) if faults else right

    def _sparql(self, parameters):
        try:
            results = self.graph.query(parameters["query"], prefixes=PREFIXES)
        except SyntaxError as error:
            said = f"SPARQL-QUERY: queryStr={parameters['query']}\nMalformedQueryException: {error}"
            return Response(said.encode(), 400)
        return Response(results.serialize(format=QueryResultsFormat.JSON))

    def _wikidata(self, parameters):
        assert (parameters["action"], parameters["format"]) == ("wbgetentities", "json")
        if self.lag and "maxlag" in parameters:
            return api_error("maxlag", host="all", lag=61.5, type=self.lag)
        ids = parameters["ids"].split("|")
        if len(ids) > 50:
            return api_error("toomanyvalues")
        if too_high := [id_ for id_ in ids if int(id_[1:]) > 2**31]:
            return api_error("no-such-entity", id=too_high[0])
        return as_json({"entities": {id_: self._entity(id_, parameters) for id_ in ids}})

    def _entity(self, asked, parameters):
        id_ = self.redirects.get(asked, asked)
        if id_ not in self.entities:
            return {"id": asked, "missing": ""}
        whole, props = self.entities[id_], parameters["props"].split("|")
        parts = ["id", "type", *props, *(["lastrevid"] if "info" in props else [])]
        entity = {part: whole[part] for part in parts if part in whole}
        languages = parameters["languages"].split("|")
        for part in {"labels", "descriptions", "aliases"} & entity.keys():
            entity[part] = {code: entity[part][code] for code in languages if code in entity[part]}
        return entity if id_ == asked else {**entity, "redirects": {"from": asked, "to": id_}}

    def _wikipedia(self, parameters):
        assert (parameters["action"], parameters["formatversion"]) == ("query", "2")
        reply = {"batchcomplete": True}
        if parameters.get("generator") == "categorymembers":
            members = self.categories.get(parameters["gcmtitle"], [])
            start = int(parameters.get("gcmcontinue", 0))
            end = start + min(int(parameters["gcmlimit"]), self.pages_a_reply)
            titles = members[start:end]
            if end < len(members):
                reply["continue"] = {"gcmcontinue": str(end), "continue": "gcmcontinue||"}
        else:
            titles = parameters["titles"].split("|")
            if len(titles) > 50:
                return api_error("toomanyvalues")
        if "redirects" in parameters:
            titles = [self.page_redirects.get(title, title) for title in titles]
        pages = list(map(self._page, titles))
        start = int(parameters.get("excontinue", 0))
        end = start + min(20, self.pages_a_reply) if "extracts" in parameters["prop"] else 0
        for page in pages[:start] + pages[end:]:
            page.pop("extract", None)
        if 0 < end < len(pages):
            reply = {"continue": {"excontinue": end, "continue": "||"}}
        return as_json({**reply, "query": {"pages": pages}} if pages else reply)

    def _page(self, title):
        page = {"ns": 14 if title.startswith("Category:") else 0, "title": title}
        if title in self.page_redirects:
            return {**page, **self.pages.get(title, {}), "redirect": True}
        if title in self.categories:
            return page
        return page | self.pages.get(title, {"missing": True})


def _truthy(entity):
    subject = NamedNode(PREFIXES["wd"] + entity["id"])
    sitelinks = Literal(len(entity.get("sitelinks", ())))
    yield Quad(subject, NamedNode(PREFIXES["wikibase"] + "sitelinks"), sitelinks)
    for site in entity.get("sitelinks") or ():
        wikipedia = f"https://{site.removesuffix('wiki')}.wikipedia.org/"
        article = NamedNode(f"{wikipedia}wiki/{entity['id']}")
        yield Quad(article, NamedNode(PREFIXES["schema"] + "about"), subject)
        yield Quad(article, NamedNode(PREFIXES["schema"] + "isPartOf"), NamedNode(wikipedia))
    for relation, claims in (entity.get("claims") or {}).items():
        best = "preferred" if any(claim["rank"] == "preferred" for claim in claims) else "normal"
        for claim in claims:
            if claim["rank"] == best and (term := _term(claim["mainsnak"].get("datavalue"))):
                yield Quad(subject, NamedNode(PREFIXES["wdt"] + relation), term)


def _term(datavalue):
    kind, value = (datavalue["type"], datavalue["value"]) if datavalue else (None, None)
    if kind == "wikibase-entityid":
        return NamedNode(PREFIXES["wd"] + (value.get("id") or f"Q{value['numeric-id']}"))
    if kind == "time":
        return Literal(re.sub(r"-00(?=[-T])", "-01", value["time"].lstrip("+")), datatype=DATE_TIME)
    return Literal(str(value)) if kind else None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        parameters = dict(parse_qsl(address.query or form))
        request = Request(address.path.strip("/"), self.command, parameters, dict(self.headers))
        if len(self.path) > 8000:
            response = Response(b"URI Too Long", 414)
        else:
            response = self.server.wikimedia.respond(request)
        self.send_response(response.status)
        self.send_header("Content-Length", str(response.promised or len(response.body)))
        for header in response.headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(response.body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving(entities):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.wikimedia = wikimedia = Wikimedia(entities)
        for service in ("sparql", "wikidata", "wikipedia"):
            wikimedia.urls[f"{service}_url"] = f"http://127.0.0.1:{server.server_port}/{service}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield wikimedia
        finally:
            server.shutdown()
