import pytest

pytest_plugins = ["pytester", "tests.support.servers"]


@pytest.fixture(autouse=True)
def _keep_out_of_the_users_settings(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("FACTMORPH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "OLLAMA_HOST"):
        monkeypatch.delenv(name, raising=False)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's fixture go to one worker, or each worker would build it."""
    for item in items:
        fixtures = item._fixtureinfo.name2fixturedefs.values()
        shares = any(found[-1].scope == "module" for found in fixtures)
        if shares and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.fixture
def small_slices(monkeypatch):
    """Reports show their tables even for a run of a few families."""
    monkeypatch.setattr("factmorph.reports.overview.FEWEST_FAMILIES", 1)
    monkeypatch.setattr("factmorph.reports.html.page._FEWEST_IN_A_CELL", 1)
