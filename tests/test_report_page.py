"""The page, in a real browser."""

import pytest
from playwright.sync_api import expect
from support import opinex, result_record, saved_results

MARKUP = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    about = {"site": "York", "date": "2024-01-13", "rating": "2"}
    records = [
        *[
            result_record(
                "😍😍 Kind crew, but a hard seat.", ("crew", "Kind", "positive"), ("seat", "hard", "negative"), **about
            )
        ]
        * 25,
        result_record(
            "The crew were not polite in Oslo.",
            ("crew", "polite", "negative"),
            **{**about, "date": "2024-09-13", "rating": "1"},
        ),
        result_record(f"Bad {MARKUP} {'w' * 300}", (MARKUP, "Bad", "negative"), **{**about, "site": MARKUP}),
    ]
    assert (
        opinex("report", saved_results(folder / "s.jsonl", records), "-o", folder / "r.html", "--by", "site").code == 0
    )
    return (folder / "r.html").as_uri()


@pytest.fixture
def page(browser, address):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.url == address or problems.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert problems == []


def topic_button(page, name):
    return page.locator("#topics").get_by_role("button", name=name)


def test_the_page_says_what_was_read_and_by_which_model(page):
    expect(page.locator("header")).to_contain_text("27 reviews read. 27 gave an opinion and 0 gave nothing.")
    expect(page.locator("footer")).to_contain_text("model toy")
    for section in ("#trends svg", "#ratings table", "#groups table"):
        expect(page.locator(section).first).to_be_visible()


def test_a_click_on_a_topic_shows_its_reviews_with_their_spans(page):
    topic_button(page, "seat").click()
    expect(page.get_by_role("status")).to_have_text("25 reviews.")
    first = page.locator("#review-list li").first
    expect(first).to_be_in_viewport()
    expect(first.locator("mark")).to_have_text(["hard", "seat"])
    expect(first.locator("mark.opinion")).to_have_attribute("data-sign", "−")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#review-list li")).to_have_count(25)


def test_search_and_the_sentiment_filter(page):
    page.get_by_role("searchbox").fill("oslo CREW")
    expect(page.locator("#review-list mark.opinion")).to_have_text(["not polite"])
    page.locator("#sentiment").select_option("positive")
    expect(page.get_by_role("status")).to_have_text("0 reviews.")


def test_the_keyboard_reaches_a_topic_and_comes_back(page):
    for _ in range(6):
        page.keyboard.press("Tab")
    opener = page.locator(".glance button").first
    expect(opener).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#reviews h2")).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(opener).to_be_focused()


def test_review_text_stays_text(page):
    topic_button(page, "onerror").click()
    expect(page.locator("#review-list mark.aspect")).to_have_text([MARKUP])
    expect(page.locator("#groups")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 740})
    topic_button(page, "onerror").click()
    assert page.locator("html").evaluate("element => element.scrollWidth") <= 360
