"""`opensearch:URL/INDEX`, through opensearch-py."""

import logging
from collections.abc import Iterable
from typing import Any

from factmorph.errors import require_extra
from factmorph.retrieval.protocol import Passage, Retriever
from factmorph.retrieval.served import ServedIndex, upload
from factmorph.retrieval.server import RETRIES, TIMEOUT, Access, Refusal, Server


def open_retriever(name: str) -> Retriever:
    return ServedIndex(OpenSearchServer(name))


def write_index(name: str, passages: Iterable[Passage]) -> int:
    return upload(OpenSearchServer(name), passages)


class OpenSearchServer(Server):
    kind = "opensearch"

    def _connect(self, access: Access) -> None:
        require_extra("opensearch", "opensearchpy", needed_for="An opensearch: index")
        from opensearchpy import OpenSearch

        # It logs each failure with a traceback. We raise them.
        logging.getLogger("opensearch").setLevel(logging.ERROR)
        self._client = OpenSearch(
            self.url,
            http_auth=access.login,
            headers={"authorization": f"ApiKey {access.api_key}"} if access.api_key else None,
            ca_certs=access.ca_certs,
            timeout=TIMEOUT,
            max_retries=RETRIES,
        )

    def _send(self, method: str, path: str, body: str | None, media: str) -> Any:
        from opensearchpy import SerializationError, TransportError

        try:
            return self._client.transport.perform_request(
                method, path, headers={"content-type": f"application/{media}"}, body=body
            )
        except TransportError as error:
            if isinstance(error.status_code, int):
                raise Refusal(error.status_code, error.info or error.error) from None
            raise Refusal(None, error.error) from None
        except SerializationError:
            raise Refusal(200, "not with JSON") from None

    def close(self) -> None:
        self._client.close()
