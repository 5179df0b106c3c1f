"""The server's page and its API docs, in a real browser. The reviews are invented."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from support import ROOT, result_record, serving, wait_until

KEY = "invented-key"
TINY_MODEL = ROOT / "tests/release_1/stored/folders/span-pair"
# The words of the result that stand on more than one line.
BROKEN_WORDS = """() => {
  const walker = document.createTreeWalker(document.querySelector("#result"), NodeFilter.SHOW_TEXT), broken = [];
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\p{L}+/gu)) {
    const range = new Range();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (range.getClientRects().length > 1) broken.push(word[0]);
  }
  return broken;
}"""


@pytest.fixture(scope="module")
def server():
    with serving("--threads", 1, OPINEX_API_KEY=KEY) as running:
        yield running


@contextmanager
def opened(browser, server):
    """The page, which may neither throw nor ask another host for anything."""
    home, faults = f"http://127.0.0.1:{server.port}/", []
    elsewhere = re.compile(f"^(?!{re.escape(home)})")
    with browser.new_page(viewport={"width": 360, "height": 740}) as page:
        page.route(elsewhere, lambda route: (faults.append(route.request), route.abort()))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(home)
        yield page
    assert faults == []


@pytest.fixture
def page(browser, server):
    with opened(browser, server) as page:
        page.get_by_label("API key").fill(KEY)
        yield page


def send(page, text):
    page.get_by_label("Paste a review").fill(text)
    page.get_by_role("button", name="Extract").click()


def show(page, text, *triplets, **more):
    """Answers in the server's place, so that nothing depends on what a model finds."""
    page.route("**/v1/extract", lambda route: route.fulfill(json={"results": [result_record(text, *triplets) | more]}))
    send(page, text)
    expect(page.locator("#marked")).to_have_text(text)


def test_a_review_is_marked_and_stays_text(page):
    text = "😍😍 Great soup, but the waiter was rude. <img src=x onerror=alert(1)>"
    page.get_by_label("Paste a review").fill(text)
    page.get_by_label("API key").press("Enter")
    expect(page.locator("#marked")).to_have_text(text)
    expect(page.locator("mark.aspect")).to_have_text(["soup", "waiter"])
    expect(page.locator("mark.negative")).to_have_text(["rude"])
    assert page.locator("img").count() == 0


def test_a_missing_key_and_a_wrong_one_are_named(page):
    key = page.get_by_label("API key")
    for typed, said in (("", "needs an API key"), ("other", "key is wrong"), ("ключ", "key is wrong")):
        key.fill(typed)
        send(page, "Great soup.")
        expect(page.get_by_role("alert")).to_contain_text(said)
        expect(key).to_be_focused()
    key.fill(f" {KEY} ")
    send(page, "Great soup.")
    expect(page.get_by_role("status")).to_have_text("Found 1 triplet.")
    expect(page.get_by_role("alert")).to_be_empty()


def test_a_server_that_is_down_is_named_and_the_old_result_goes(browser):
    with serving("--model", TINY_MODEL, "--threads", 1) as server, opened(browser, server) as page:
        expect(page.get_by_label("API key")).to_be_hidden()
        send(page, "The soup was great.")
        expect(page.locator("#result")).to_be_visible()
        server.process.kill()
        server.process.wait()
        send(page, "The soup was great.")
        expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached.")
        expect(page.locator("#result")).to_be_hidden()
        expect(page.get_by_role("status")).to_be_empty()


def test_a_refusal_and_a_proxys_answer_are_failures(page):
    for answer, said in [
        ({"status": 503, "json": {"detail": "The queue is full."}}, "The request failed. The queue is full."),
        ({"status": 502, "content_type": "text/html", "body": "<h1>Bad Gateway</h1>"}, "cannot be reached"),
        ({"status": 200, "content_type": "text/html", "body": "<h1>Sign in</h1>"}, "did not come from opinex"),
    ]:
        page.route("**/v1/extract", lambda route, _, answer=answer: route.fulfill(**answer))
        send(page, "Great soup.")
        expect(page.get_by_role("alert")).to_contain_text(said)


def test_a_result_is_outdated_while_the_text_differs(page):
    show(page, "Great soup.", ("soup", "Great", "positive"))
    page.get_by_label("Paste a review").press_sequentially("!")
    expect(page.get_by_role("status")).to_contain_text("for the earlier text")
    expect(page.locator("#result")).to_have_css("opacity", "0.5")
    page.keyboard.press("Backspace")
    expect(page.get_by_role("status")).to_have_text("Found 1 triplet.")
    expect(page.locator("#result")).to_have_css("opacity", "1")


def test_cancelling_stops_the_servers_work(page, server):
    send(page, "".join(f"Soup {n} was great. " for n in range(3800)))
    expect(page.get_by_role("status")).to_have_text("Reading…")
    wait_until(lambda: server.metric("opinex_requests_in_progress") == 1)
    page.get_by_role("button", name="Cancel").click()
    wait_until(lambda: server.metric('opinex_requests_total{status="499"}') == 1)
    expect(page.get_by_role("status")).to_have_text("Cancelled.")
    expect(page.get_by_role("alert")).to_be_empty()
    expect(page.get_by_role("button")).to_have_text(["Extract"])


def test_only_a_word_that_is_wider_than_the_page_is_broken(page):
    aspect, opinion, endless = "Geschwindigkeitsregler", "unverhältnismäßig teuer", "w" * 200
    triplets = (aspect, opinion, "negative"), (endless, "teuer", "negative")
    show(page, f"Der {aspect} ist {opinion}. {endless}", *triplets, language="de")
    for width in (360, 660, 1280):
        page.set_viewport_size({"width": width, "height": 740})
        assert page.evaluate(BROKEN_WORDS) == [endless] * 2, width
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_each_script_is_marked_and_runs_in_its_direction(page):
    for language, name, direction, text, aspect, opinion in [
        ("ar", "Arabic", "rtl", "iPhone جميل لكن البطارية ضعيفة!", "البطارية", "ضعيفة"),
        (None, "too little text to tell", "rtl", "שירות גרוע", "שירות", "גרוע"),
        ("ja", "Japanese", "ltr", "𠮷田の店は接客が悪い。", "接客", "悪い"),
        ("hi", "Hindi", "ltr", "कमरा बहुत गंदा था।", "कमरा", "बहुत गंदा"),
    ]:
        show(page, text, (aspect, opinion, "negative"), language=language)
        expect(page.locator("#language")).to_have_text(f"Language: {name}")
        expect(page.locator("#marked")).to_have_css("direction", direction)
        expect(page.locator("#marked")).to_have_attribute("lang", language or "")
        expect(page.locator("mark")).to_have_text([aspect, opinion])
        expect(page.locator("td bdi")).to_have_text([aspect, opinion])


def test_a_language_that_is_not_covered_is_not_taken_for_no_opinion(page):
    send(page, "ოთახი ძალიან ჭუჭყიანი იყო და პერსონალი უხეშად გვექცეოდა.")
    expect(page.get_by_role("status")).to_have_text("This text was not read, because Georgian is not covered.")


def test_a_model_that_is_not_made_for_the_language_is_named_as_such(page):
    show(page, "Kalte Suppe.", language="de", unsuited=True)
    expect(page.get_by_role("status")).to_have_text("No opinion found. This server's model is not made for German.")


def test_topics_get_a_column_only_where_there_are_any_and_stay_text(page):
    text, praise, hostile = "Great soup.", ("soup", "Great", "positive"), "<img src=x onerror=alert(1)>"
    (triplet,) = result_record(text, praise)["triplets"]
    page.set_viewport_size({"width": 1280, "height": 740})
    show(page, text, triplets=[triplet | {"topic": "Food", "subtopic": hostile}, triplet | {"topic": "Other"}])
    expect(page.get_by_role("columnheader", name="Topic")).to_be_visible()
    expect(page.locator("td[data-heading=Topic]")).to_have_text([f"Food / {hostile}", "Other"])
    assert page.locator("img").count() == 0
    show(page, text, praise)
    expect(page.get_by_role("columnheader")).to_have_text(["Aspect", "Opinion", "Sentiment", "Confidence"])
    expect(page.get_by_role("cell")).to_have_count(4)


def test_the_api_docs_work_offline_with_a_key(page):
    page.get_by_role("link", name="The API").click()
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(KEY)
    page.locator(".modal-ux button[type=submit]").click()
    page.get_by_role("button", name="Close", exact=True).last.click()
    page.get_by_text("/v1/extract").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table .response .response-col_status")).to_have_text("200")
    expect(page.locator(".live-responses-table")).to_contain_text('"battery"')
