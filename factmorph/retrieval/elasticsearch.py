"""`elasticsearch:URL/INDEX`, through the official client."""

import logging
from collections.abc import Iterable
from typing import Any

from factmorph.errors import InvalidInput, require_extra
from factmorph.retrieval.protocol import Passage, Retriever
from factmorph.retrieval.served import ServedIndex, upload
from factmorph.retrieval.server import RETRIES, TIMEOUT, Access, Refusal, Server

# Client 9 would ask for version 9, which a server of version 8 refuses. Both servers speak 8.
_MEDIA = "application/vnd.elasticsearch+{}; compatible-with=8"


def open_retriever(name: str) -> Retriever:
    return ServedIndex(ElasticsearchServer(name))


def write_index(name: str, passages: Iterable[Passage]) -> int:
    return upload(ElasticsearchServer(name), passages)


class ElasticsearchServer(Server):
    kind = "elasticsearch"

    def _connect(self, access: Access) -> None:
        require_extra("elasticsearch", "elasticsearch", needed_for="An elasticsearch: index")
        from elasticsearch import Elasticsearch

        # It logs each failure with a traceback. We raise them.
        logging.getLogger("elastic_transport").setLevel(logging.ERROR)
        trust: dict[str, Any] = {"ca_certs": access.ca_certs} if access.ca_certs else {}
        try:
            self._client = Elasticsearch(
                self.url,
                basic_auth=access.login,
                api_key=access.api_key,
                request_timeout=TIMEOUT,
                max_retries=RETRIES,
                **trust,
            )
        except ValueError as error:
            raise InvalidInput(f"{self.name} cannot be used: {self._told(error)}") from None

    def _send(self, method: str, path: str, body: str | None, media: str) -> Any:
        from elasticsearch import ApiError, TransportError, UnsupportedProductError

        headers = {"accept": _MEDIA.format("json")}
        if body is not None:
            headers["content-type"] = _MEDIA.format(media)
        try:
            return self._client.perform_request(method, path, headers=headers, body=body).body
        except ApiError as error:
            unspoken = error.meta.status == 406 or isinstance(error, UnsupportedProductError)
            if unspoken:
                raise InvalidInput(
                    f"{self.url} is not Elasticsearch 8 or newer. "
                    f"If it is OpenSearch, write opensearch:{self.url}/{self.index}."
                ) from None
            raise Refusal(error.meta.status, error.body) from None
        except TransportError as error:
            raise Refusal(None, error.message) from None

    def close(self) -> None:
        self._client.close()
