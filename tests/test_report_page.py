"""The page, in a real browser. The reviews are invented, and a topic file pins their topics."""

import re

import pytest
from playwright.sync_api import expect
from support import result_record, saved_results, written

import opinex
from opinex.bundle import BUNDLED
from opinex.report import examples
from opinex.report.page import MEASURED_MODEL
from opinex.report.shown_text import quote_pieces, without_markup

MARKUP = "</script><img src=x onerror=alert(1)><!--"
ARABIC = "الخدمة"
TOPICS = f"""topic,subtopic,aspect,description
Seats,,,seats
Seats,padding,seat,
Seats,space,legroom,
Crew,manners,crew,
Food,meals,food,
{ARABIC},all,الخدمة,
{MARKUP},all,tray,
Other,internet,wifi,
"""
KIND_CREW, HARD_SEAT = ("crew", "Kind", "positive"), ("seat", "hard", "negative")
FILLER = "We took off and flew on. "


def review(text, *triplets, site="York", date="2024-01-13", rating="5", language="en"):
    return {**result_record(text, *triplets, site=site, date=date, rating=rating), "language": language}


RECORDS = [
    *[review("😍😍 Kind crew, but a hard seat.", KIND_CREW, HARD_SEAT, date="2024-09-30", rating="2")] * 21,
    review("A hard seat.", HARD_SEAT, rating=""),
    *[review("Not Verified | Kind crew.", KIND_CREW, site="Bath & Wells")] * 12,
    review("The crew were not polite in Oslo.", ("crew", "polite", "negative"), date="2024-03-31", rating="4"),
    review("Please add legroom.", ("legroom", "Please add", "request"), date="2024-04-01"),
    review("Fish &amp; chips.<br /><br />The food was cold &amp; wet.", ("food", "cold &amp; wet", "negative")),
    review(f"{FILLER * 200}The wifi was dead. {FILLER * 40}Landed.", ("wifi", "dead", "negative")),
    review(f"Bad tray {MARKUP} {'w' * 300}", ("tray", "Bad", "negative"), site=MARKUP),
    review("الخدمة سَيِّئة جدا", (ARABIC, "سَيِّئة", "negative"), language="ar"),
    review("I can’t say. Bolts protrude near the CAFÉ on Hauptstraße."),
    review("We can say that he was rude, near the leg\nroom sign."),
    review("这个wifi在座位旁边", language="zh"),
    review("パンを食べた", language="ja"),
]


def report_on(folder, records, **options):
    topics = written(folder / "topics.csv", TOPICS)
    source = saved_results(folder / "s.jsonl", records)
    return opinex.make_report(source, folder / "r.html", topics=topics, threads=1, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("page")


@pytest.fixture(scope="module")
def report(folder):
    return report_on(folder, RECORDS, by="site", compare=["York", "Bath & Wells"])


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests, since opening a tab takes longer than most of them."""
    page, problems = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.url.endswith("/r.html") or problems.append(request.url))
    return page, problems


@pytest.fixture
def page(tab, report, folder):
    page, problems = tab
    problems.clear()
    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(media="screen")
    page.goto((folder / "r.html").as_uri())
    yield page
    assert problems == []


def open_topic(page, name):
    page.locator("#topics th a", has_text=name).click()


def expect_reviews(page, count):
    expect(page.get_by_role("status")).to_have_text(f"{count} review{'s' * (count != 1)}.")


def reviews_behind(page, selector):
    """Each link's text, with the number of reviews that it leads to."""
    follow = """links => links.map(link => {
        link.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true}));
        return [link.textContent, parseInt(document.getElementById("matches").textContent)];
    })"""
    return [tuple(each) for each in page.locator(selector).evaluate_all(follow)]


def test_the_first_screen_says_what_to_fix_and_what_the_model_misses(page):
    expect(page.locator("header")).to_contain_text("44 reviews read. 40 gave an opinion and 4 gave nothing.")
    expect(page.locator("header .notice")).to_contain_text("12 reviews open with “Not Verified”")
    entries = page.locator("#fix-first li")
    expect(entries).to_have_count(5)
    expect(entries.first).to_contain_text(
        re.compile(r"Seats.*50% complain.*costs \d\.\d points.*\(\d\.\d\sto\s\d\.\d\).*More complaints", re.S)
    )
    expect(entries.first.locator("mark.opinion")).to_have_text(["hard", "hard"])
    expect(page.locator("#misses")).to_be_in_viewport(ratio=1)
    expect(page.locator("#misses")).to_contain_text("The model misses some complaints")
    expect(page.locator("#requests li")).to_contain_text("Please add legroom.")
    expect(page.locator("#coverage tbody")).to_contain_text("wifi: dead")
    expect(page.locator("footer")).to_contain_text("model toy")


def test_only_the_measured_model_is_given_figures(tmp_path):
    assert BUNDLED.name == MEASURED_MODEL, "Check the page's figures against the new model card."
    report_on(tmp_path, [{**RECORDS[0], "model": MEASURED_MODEL}])
    assert "about three complaints in four" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("selector", "count"),
    [
        ("#requests .share a", r"(\d+) review"),
        ("#topics td:not(.subtopics) a", r"(\d+)"),
        ("#topics .subtopics span span a", r"(\d+)"),
        ("#comparison td a", r"\((\d+)\)"),
        ("#comparison p a", r"(\d+)"),
        ("#coverage td a", r"(\d+)"),
        ("#trends svg a", r": (\d+) of"),
        ("#ratings td:nth-child(2) a", r"(\d+)"),
        ("#groups td a", r"(\d+)\)?$"),
    ],
)
def test_a_figure_leads_to_the_reviews_that_it_counts(page, selector, count):
    followed = reviews_behind(page, selector)
    assert followed
    assert [(text, int(re.search(count, text)[1])) for text, _ in followed] == followed


def test_an_entry_leads_to_its_complaints_its_rated_ones_and_each_half(page):
    assert [count for _, count in reviews_behind(page, "#fix-first li:first-child a")] == [22, 22, 22, 21, 1, 21]


def test_compared_periods_lead_to_their_reviews(page, tmp_path):
    report_on(tmp_path, RECORDS[33:36], compare=["2024-Q1", "2024-04.."])
    page.goto((tmp_path / "r.html").as_uri())
    assert reviews_behind(page, "#comparison p a") == [("2 reviews", 2), ("1 review", 1)]
    expect(page.locator(".chip")).to_have_text(["Period: from 2024-04-01"])


def test_a_topic_shows_its_reviews_with_their_spans(page):
    open_topic(page, "Seats")
    first = page.locator("#review-list li").first
    expect(first).to_be_in_viewport()
    expect(first.locator("mark")).to_have_text(["hard", "seat"])
    expect(first.locator("mark.opinion")).to_have_attribute("data-sign", "−")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#review-list li")).to_have_count(23)


SEARCHES = {
    "oslo CREW": ["crew", "Oslo"],
    "site": [],
    "york": [],
    "rude": ["rude"],
    "*rude": ["rude", "rude"],
    "bolt": [],
    "bolt*": ["Bolt"],
    "can": ["can"],
    "can't": ["can’t"],
    "“leg room”": ["leg\nroom"],
    '"room leg"': [],
    "cafe, hauptstrasse": ["CAFÉ", "Hauptstraße"],
    "座位 WIFI": ["wifi", "座位"],
    "ﾊﾟﾝ": ["パン"],
    "ハ": [],
    "سيئة": ["سَيِّئة"],
    '"fish & chips"': ["Fish & chips"],
    "amp": [],
    "landed": ["Landed"],
    "(.+ [": [],
}


def test_search_finds_and_marks_whole_words_of_the_text(page):
    found = {}
    for query in SEARCHES:
        page.get_by_role("searchbox").fill(query)
        expect(page.locator(".chip")).to_have_text([f"Search: {query}"])
        found[query] = page.locator("#review-list mark.hit").all_text_contents()
        assert bool(found[query]) == bool(page.locator("#review-list li").count())
    assert found == SEARCHES
    page.go_back()
    expect_reviews(page, 44)


def test_filters_show_as_chips_that_remove_them(page):
    open_topic(page, "Crew")
    page.locator("#group").select_option("York")
    page.locator("#period").select_option(label="Mar 2024")
    expect(page.locator(".chip")).to_have_text(["Topic: Crew", "site: York", "Period: Mar 2024"])
    expect(page.locator("#review-list mark.opinion")).to_have_text(["not polite"])
    page.locator(".chip", has_text="Period").click()
    expect_reviews(page, 22)
    page.get_by_role("button", name="Clear all").click()
    expect_reviews(page, 44)
    expect(page.locator(".chip")).to_have_count(0)


def test_back_forward_and_reload_keep_the_view(page):
    link = page.locator("#groups tr", has_text="Bath").locator("td a").last
    link.click()
    for step in (page.go_back, page.go_forward, page.reload):
        step()
        is_open = step != page.go_back
        expect_reviews(page, 12 if is_open else 44)
        expect(page.locator("#group")).to_have_value("Bath & Wells" if is_open else "")
        expect(page.locator("#reviews h2") if is_open else link).to_be_in_viewport()


def test_a_table_is_sorted_and_stays_so(page):
    names, head = page.locator("#groups tbody th"), page.locator("#groups th", has_text="Reviews")
    for order, first in (("descending", "York"), ("ascending", MARKUP)):
        head.get_by_role("button").click()
        expect(head).to_have_attribute("aria-sort", order)
        expect(names.first).to_have_text(first)
    page.reload()
    expect(names).to_have_text([MARKUP, "Bath & Wells", "York"])
    expect(page.locator("[aria-sort]")).to_have_count(1)


def test_the_keyboard_reaches_a_topic_and_comes_back(page):
    page.locator("nav a").last.focus()
    page.keyboard.press("Tab")
    opener = page.locator("#fix-first a").first
    expect(opener).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#reviews h2")).to_be_focused()
    for key in [*["Tab"] * 7, "Enter"]:
        page.keyboard.press(key)
    expect(opener).to_be_focused()


def test_links_work_in_a_notebooks_frame(page, report):
    page.set_content(report._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("nav a", has_text="Topics").click()
    open_topic(frame, "Crew")
    expect_reviews(frame, 34)


def test_a_long_review_shows_its_late_finding_and_opens_whole(page):
    open_topic(page, "Other")
    text = page.locator("#review-list p")
    expect(text.locator("mark")).to_have_text(["wifi", "dead"])
    assert len(text.inner_text()) < 500
    page.get_by_role("button", name="Show the whole review").click()
    expect(text).to_have_text(RECORDS[37]["text"])


def test_the_page_says_when_it_holds_a_sample_or_parts_of_a_review(page, tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "MAX_EXAMPLE_BYTES", 2000)
    monkeypatch.setattr(examples, "MAX_REVIEW_CHARACTERS", 100)
    report_on(tmp_path, [RECORDS[37], *[review("Nothing to add.")] * 50])
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("#reviews .notice")).to_contain_text(["of the 51 reviews", "only parts of 1 very long review,"])
    open_topic(page, "Other")
    expect(page.get_by_role("status")).to_have_text("1 review in the sample.")
    expect(page.locator("#review-list mark")).to_have_text(["wifi", "dead"])


def test_users_text_stays_text_in_its_own_direction(page):
    open_topic(page, "onerror")
    for place in ("#review-list p", "#groups", "#chips"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    open_topic(page, "Food")
    assert page.locator("#review-list p").inner_text() == "Fish & chips.\nThe food was cold & wet."
    expect(page.locator("#review-list mark")).to_have_text(["food", "cold & wet"])
    expect(page.locator("#fix-first")).to_contain_text("The food was cold & wet.")
    open_topic(page, ARABIC)
    expect(page.locator(":is(blockquote, #review-list p):dir(rtl):lang(ar)")).to_have_count(2)


def test_a_phone_keeps_a_tables_heads_in_sight(page):
    page.set_viewport_size({"width": 360, "height": 300})
    open_topic(page, "onerror")
    assert page.locator("html").evaluate("element => element.scrollWidth") <= 360
    box = page.locator("#groups .scrolls")
    assert box.evaluate("box => (box.scrollIntoView(), box.scrollTo(999, 999), box.scrollLeft && box.scrollTop)")
    expect(box.locator("thead th").last).to_be_in_viewport(ratio=0.9)
    expect(box.locator("tbody th").last).to_be_in_viewport(ratio=0.9)


def test_print_has_every_column_and_the_opened_reviews(page):
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    expect(page.locator("#reviews")).to_be_hidden()
    open_topic(page, "Crew")
    expect(page.locator("#review-list li").first).to_be_visible()
    expect(page.locator("#shown")).to_have_text("The first 20 are shown.")
    assert page.locator("#groups th").evaluate_all("all => all.every(th => th.getBoundingClientRect().right <= 700)")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("B&amp;amp;B isn&#39;t <b>bad</b>", "B&B isn't bad"),
        ("cheap&nothing; R&D <great>", "cheap&nothing; R&D <great>"),
        ("&lt;b&gt;", "<b>"),
    ],
)
def test_only_real_markup_is_taken_out(text, shown):
    assert without_markup(text).text == shown


def test_a_span_that_ends_inside_an_entity_takes_it_whole():
    assert without_markup("<b>so &amp; so").moved((3, 7)) == (0, 4)


def test_a_long_quote_is_cut_round_its_finding():
    text = f"{FILLER * 9}bad tea {FILLER * 9}"
    pieces = quote_pieces({"text": text, "opinion": [225, 228], "aspect": [229, 232]})
    assert [piece for piece in pieces if piece[1]] == [("bad", "opinion"), ("tea", "aspect")]
    assert re.fullmatch(r"… .{80,105} …", "".join(words for words, _ in pieces))
