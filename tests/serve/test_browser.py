import re
import shutil

import pandas
import pytest
from playwright.sync_api import expect, sync_playwright

import eventfold

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = [pytest.mark.model, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")]
MARKUP = '</script><img src=x onerror="document.title=1">'
expect.set_options(timeout=30_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        page, errors, requests = browser.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        yield page
        browser.close()
    assert errors == []
    assert all(re.match(r"(blob:)?(http://127\.0\.0\.1:|file:|data:)", address) for address in requests)


def test_a_whole_review(page, url, tmp_path):
    rows, sources, values = page.locator("#results tbody tr"), page.locator("article"), page.locator("#values .fields")

    def find(words, count):
        old_view = page.locator("#view > *").element_handle()
        page.get_by_role("link", name="Events", exact=True).click()
        old_view.wait_for_element_state("hidden")
        page.get_by_label("Search", exact=True).fill(words)
        expect(rows).to_have_count(count)

    page.goto(url)
    find("ferry accident", 1)
    page.get_by_label("Search", exact=True).press("Escape")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(sources).to_have_count(4)
    expect(sources.nth(1)).to_contain_text("dates agree (2026-03-09)")
    expect(page.locator(".conflict")).to_contain_text("a later report gives another figure")

    sources.nth(3).get_by_label("Another event").check()
    page.keyboard.press("s")
    expect(sources).to_have_count(3)
    page.keyboard.press("m")
    page.locator("dialog tbody tr", has_text="渡轮").click()
    page.get_by_role("button", name="Merge these two").press("Enter")
    expect(sources).to_have_count(4)
    page.keyboard.press("u")
    expect(sources).to_have_count(3)

    page.locator(".rival", has_text="23 people").get_by_role("button", name="Use this").click()
    expect(values).to_contain_text("at least 23")
    page.evaluate("""() => {
        const pieces = [...document.querySelectorAll("[data-start]")];
        const piece = pieces.find((node) => node.textContent.includes("not yet known"));
        const at = piece.textContent.indexOf("not yet known");
        getSelection().setBaseAndExtent(piece.firstChild, at, piece.firstChild, at + 13);
    }""")
    page.get_by_role("button", name="Mark a value").click()
    page.get_by_label("Role").select_option("cause")
    page.get_by_role("button", name="Mark", exact=True).click()
    expect(values).to_contain_text("not yet known")
    page.keyboard.press("a")
    expect(page.locator("h1")).to_contain_text("accepted")

    page.get_by_role("link", name="Add documents").click()
    page.get_by_label("Headline").fill(MARKUP)
    page.get_by_label("Published").fill("2026-03-11")
    page.get_by_label("Text", exact=True).fill("😀 A ferry sank off Mwanza on Monday, killing at least 30 people.")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#added")).to_contain_text("1 new document")
    (tmp_path / "more.csv").write_text("text;date\nA fire gutted a school in Quito on Friday.;25/02/2026\n")
    page.get_by_label("Files").set_input_files(tmp_path / "more.csv")
    expect(page.locator("#totals")).to_contain_text("23 documents")

    find("ferry accident known", 1)
    rows.first.click()
    expect(sources).to_have_count(4)
    expect(sources.filter(has_text="😀").locator("mark", has_text="Mwanza")).to_have_text("Mwanza")
    expect(page.locator("h1")).to_contain_text("accepted")
    expect(values).to_contain_text("at least 23")
    assert (page.locator("img").count(), page.title()) == (0, "eventfold")

    find("accident", 2)
    with page.expect_download() as download:
        page.get_by_label("Export").select_option("csv")
    assert sorted(pandas.read_csv(download.value.path())["killed_total"]) == [23, 41]


def test_the_queue_the_type_and_the_history(page, url, folder):
    least_certain = eventfold.open(folder).events(order="uncertain")
    assert least_certain[0].link_confidence == min(event.link_confidence or 1 for event in least_certain)
    page.goto(f"{url}/#/review")
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator("h1")).to_contain_text(least_certain[0].type)
    page.keyboard.press("r")
    expect(page).to_have_url(re.compile(least_certain[1].id))
    expect(page.locator("h1")).to_contain_text(least_certain[1].type)
    page.keyboard.press("t")
    page.get_by_label("New type").select_option("birth")
    page.get_by_role("button", name="Change", exact=True).click()
    expect(page.locator("h1")).to_contain_text("birth")
    page.get_by_role("link", name="History").click()
    page.locator(".card", has_text="Rejected").get_by_role("button", name="Undo").click()
    expect(page.locator("#view .card")).to_have_count(1)
    assert [correction.action for correction in eventfold.open(folder).corrections()] == ["retype"]


def test_the_timeline_the_map_and_the_api_page(page, url):
    page.goto(f"{url}/#/events?view=timeline")
    page.get_by_label("2026-04: 2 events").click()
    expect(page.locator("#results tbody tr")).to_have_count(2)
    page.get_by_role("tab", name="Map").click()
    expect(page.get_by_label("A map of 2 places")).to_be_visible()
    page.get_by_label("Place", exact=True).fill("Leeds")
    page.get_by_label("A map of 1 place").click()  # The map centres on its one place.
    expect(page.locator(".heading")).to_contain_text("Leeds")
    page.goto(f"{url}/docs")
    expect(page.locator("details", has_text="POST /api/corrections")).to_be_visible()


def test_the_app_asks_for_the_token(page, serve):
    with serve("--token", "correct-horse-battery") as url:
        page.goto(url)
        page.get_by_label("Token", exact=True).fill("correct-horse-battery")
        page.keyboard.press("Enter")
        expect(page.locator("#totals")).to_contain_text("21 documents")


def test_the_report_shows_the_sentence_behind_a_value(page, folder, news):
    text = f"Nothing here. 👩‍👩‍👧 {MARKUP} Police arrested Ivo Brandt in Graz. Nothing there."
    eventfold.Workspace(folder, news).add([{"id": MARKUP, "text": text, "url": "javascript:alert(1)"}])
    page.goto((folder / "report.html").as_uri())
    page.get_by_label("Search").fill("austria")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("button", name="Ivo Brandt").click()
    expect(page.locator("#panel mark")).to_have_text("Ivo Brandt")
    expect(page.locator("#panel .passage")).to_contain_text("Police arrested Ivo Brandt in Graz.")
    expect(page.locator("#panel")).not_to_contain_text("Nothing there")
    assert page.locator("img, #panel a").count() == 0
