"""The page, used in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from factmorph.api import running
from factmorph.api.reporting import report
from factmorph.records.cases import Case
from factmorph.reports.html import listing
from factmorph.terminal import printable
from tests.reports.sample_runs import HOSTILE, family, run_of, suite, wrong, wrong_in
from tests.support import unavailable
from tests.support.lamps import GUARANTEE, assistant, first, lamps

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("small_slices")]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or unavailable("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. In every test, the page must log no error and load nothing else."""
    problems, file = [], tmp_path / "report.html"

    def open_report(*runs, **settings):
        report(*runs, html=file)
        page = browser.new_page(offline=True, **settings)
        page.on("pageerror", problems.append)
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda sent: sent.url == file.as_uri() or problems.append(sent.url))
        page.goto(file.as_uri())
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert problems == []


def card(page, title):
    return page.locator("section.card:visible").filter(
        has=page.get_by_role("heading", name=title, exact=True)
    )


def choose(page, name, value):
    page.locator(f"#filters select[name={name}]").select_option(value)


def expect_towns(page, *numbers):
    expect(page.locator("#list .question")).to_have_text([family(n)[0].question for n in numbers])


def opened(page, position=0):
    item = page.locator("#list > li").nth(position)
    item.locator("summary").click()
    expect(item.locator(".detail")).to_be_visible()
    return item.locator(".detail")


def test_the_page_shows_figures_with_intervals(show, after):
    page = show(after)
    accuracy = after.summary.overall.accuracy
    expect(card(page, "Accuracy")).to_contain_text(f"91.7% 95% interval {100 * accuracy.low:.1f}-")
    expect(card(page, "Accuracy by proof depth")).to_contain_text("2 facts 32 cases 87.5%")
    expect(card(page, "Accuracy by popularity")).to_contain_text("head 16 cases 87.5%")
    expect(card(page, "Accuracy by recency")).to_contain_text("2024 8 cases 100.0%")
    expect(card(page, "Metamorphic violations")).to_contain_text("4 of 24 pairs")
    cells = page.locator(".heat tr", has_text="geography").locator("td")
    expect(cells).to_contain_text(["100%", "75%", "88%", "88%"])


def test_filters_narrow_the_failures_and_reset(show, after):
    page = show(after)
    expect_towns(page, 2, 3, 4, 8)
    choose(page, "category", "geography")
    expect_towns(page, 2, 4, 8)
    choose(page, "popularity", "tail")
    expect_towns(page, 4, 8)
    page.get_by_label("Search").fill("TOWN 8 land")
    page.keyboard.press("Enter")
    expect_towns(page, 8)
    page.get_by_role("button", name="Reset").click()
    expect_towns(page, 2, 3, 4, 8)
    choose(page, "verdict", "")
    choose(page, "recency", "2024")
    expect(page.get_by_role("status")).to_have_text("8 of 48 replies match.")


def test_a_cell_of_the_heat_map_lists_its_failures(show, after):
    page = show(after)
    page.locator(".heat tr", has_text="geography").get_by_role("link", name="75%").click()
    expect_towns(page, 2, 8)
    expect(page.locator("#list")).to_be_in_viewport()


def test_a_violation_lists_both_sides_of_each_contradiction(show, before):
    page = show(before)
    page.get_by_role("link", name="negation").click()
    expect(page.get_by_role("status")).to_have_text("4 of 48 replies match.")
    expect(opened(page)).to_contain_text("contradicts this reply: negation")


def test_a_failure_opens_into_its_proof_and_diagnosis(show, diagnosed):
    page = show(diagnosed)
    page.get_by_role("link", name="missing fact").click()
    expect_towns(page, 2)
    detail = opened(page)
    premises = ["Town 2 is in Shire 2. fact", "Shire 2 is in Land 2. fact"]
    expect(detail.locator(".proof li")).to_have_text(premises)
    expect(detail).to_contain_text("It does not know where the shire is.")
    expect(detail).to_contain_text("Is Shire 2 in Land 2?")
    expect(detail.locator("code")).to_have_text(
        f"factmorph explain {diagnosed.path} {family(2)[0].qid}"
    )


def test_a_right_answer_for_a_false_reason_can_be_found(show, diagnosed):
    page = show(diagnosed)
    choose(page, "verdict", "correct")
    choose(page, "reasons", "knowledge_error")
    expect_towns(page, 5)
    expect(opened(page)).to_contain_text("It cites the wrong shire.")


def test_a_wrong_choice_opens_into_its_refutation(show, wrong_choice):
    page = show(wrong_choice)
    expect(page.locator(".said")).to_have_text("Expected B. Japan, got: C")
    expect(opened(page).locator(".proof")).to_have_text("Kyoto is not in Chad. exclusion")


def test_the_keyboard_opens_a_failure(show, after):
    page = show(after)
    page.get_by_role("button", name="Reset").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".proof")).to_be_visible()


def test_side_by_side_leads_to_the_flipped_cases_with_every_reply(show, before, after, outage):
    page = show(before, after, outage)
    expect(page.locator("#changes tbody tr").nth(1)).to_contain_text("-4.2")
    page.get_by_role("link", name="3 worse").click()
    expect_towns(page, 3, 4, 8)
    expect(card(page, "Accuracy")).to_contain_text("91.7%")
    expect(opened(page).locator("pre")).to_have_text(["Yes", "No", "Yes"])


def test_choosing_another_run_keeps_the_list_meaningful(show, before, after):
    page = show(before, after)
    page.get_by_role("link", name="3 worse").click()
    page.locator("#runs label", has_text="before").click()
    expect(card(page, "Accuracy")).to_contain_text("95.8%")
    expect_towns(page, 3, 4, 8)


def test_an_outage_is_announced_and_is_not_among_the_failures(show, outage):
    page = show(outage)
    expect(page.locator(".alert")).to_contain_text("Broken run: 4 of 48 calls failed")
    expect_towns(page, 2)
    page.get_by_role("link", name="4 error").click()
    expect(opened(page)).to_contain_text("the index is down")


def test_an_unstable_case_shows_every_repeat(show, unstable):
    page = show(unstable)
    page.get_by_role("link", name="1 case changed verdict").click()
    assert sorted(opened(page).locator("pre").all_inner_texts()) == ["No", "Yes", "Yes"]


def test_a_perfect_run_of_bare_questions_lists_its_replies(show, tmp_path):
    page = show(run_of([Case(question="Is it?", answer="No")], lambda case: "No", tmp_path / "run"))
    expect(page.locator("#list .question")).to_have_text(["Is it?"])
    expect(opened(page)).not_to_contain_text("Proof")


@pytest.mark.parametrize("several", [False, True])
def test_hostile_text_stays_text_even_without_the_security_policy(show, hostile, before, several):
    page = show(*[before] * several, hostile, bypass_csp=True)
    for position, text in enumerate(HOSTILE):
        assert opened(page, position).locator("pre").first.text_content() == printable(text)
    for position, text in enumerate(sorted(HOSTILE)):
        page.locator(".heat:visible tbody tr").nth(position).locator("a").first.click()
        assert page.locator("#list .question").all_text_contents() == [printable(f"{text}?")]
    assert page.evaluate("window.pwned") is None
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_nothing_overflows_a_phone(show, before, after, outage, hostile):
    for runs in ([after], [before, outage], [hostile]):
        page = show(*runs, viewport={"width": 360, "height": 740})
        opened(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_theme_follows_the_system_and_can_be_switched(show, after):
    page = show(after, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 20, 23)")
    page.get_by_role("button", name="Light or dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 245, 241)")


def test_the_figures_need_no_javascript(show, after):
    page = show(after, java_script_enabled=False)
    assert "91.7%" in page.locator(".figures").inner_text()
    assert page.locator("#filters").is_hidden()


def test_ten_thousand_failures_are_all_searchable_but_few_are_drawn(show, tmp_path):
    cases = suite(2500)
    page = show(run_of(cases, wrong, tmp_path / "run"))
    expect(page.get_by_role("status")).to_have_text("10,000 of 10,000 replies match.")
    expect(page.locator("#list > li")).to_have_count(25)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#list > li")).to_have_count(50)
    page.get_by_label("Search").fill(cases[-1].qid)
    expect(opened(page)).to_contain_text("Town 2499 is not in Elsewhere.")
    assert (tmp_path / "report.html").stat().st_size < 8_000_000


def test_a_run_too_large_to_list_says_so(show, tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "ROW_LIMIT", 8)
    page = show(run_of(suite(12), wrong_in(1, 5, 9), tmp_path / "run"))
    expect(page.locator("#cases")).to_contain_text("too large to list whole. Here are 8 replies")
    expect_towns(page, 1, 5)


def test_unsupported_claims_are_marked_in_the_reply_and_stay_text(show, tmp_path):
    said = f"😀 {HOSTILE[0]}\n\n{GUARANTEE}"
    run = running.run(lamps(), model=assistant(said, to=first(3)), output=tmp_path / "run")
    page = show(run)
    expect(card(page, "Estimates, not proved")).to_contain_text("3 of 12 replies")
    choose(page, "support", "supported")
    page.get_by_role("link", name="Unsupported rate").click()
    expect(page.locator("#list > li")).to_have_count(3)
    detail, span = opened(page), next(run.results()).support.spans[-1]
    expect(detail.locator("pre mark").last).to_have_text(span.text)
    expect(detail.locator("pre").first).to_contain_text(HOSTILE[0])
    expect(detail.locator(".marked").last).to_contain_text(span.reason)
    assert page.evaluate("window.pwned") is None
