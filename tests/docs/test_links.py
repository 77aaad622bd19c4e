from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.docs.pages import PAGES, anchors, each_page, links


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in map(urlsplit, links(page)):
        target = (page.parent / unquote(link.path)).resolve() if link.path else page
        if not link.scheme and not (
            target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))
        ):
            broken.append(link.geturl())
    assert not broken


def test_no_two_headings_share_an_anchor():
    for page in PAGES:
        assert sorted(anchors(page)) == sorted(set(anchors(page))), page.name


def test_every_page_is_linked_to():
    linked = {Path(urlsplit(link).path).name for page in PAGES for link in links(page)}
    assert {page.name for page in PAGES} - linked <= {"README.md"}
