from tests.runs.conftest import command  # noqa: F401
from tests.support.opensearch import opensearch_url  # noqa: F401
