from datetime import timedelta

import pytest
from msgspec.structs import replace
from transcripts import HOSTILE, hostile_rows, row, transcript

from unbraid import Result

CHAT = """
    ann: how do I mount a disk?
    ben: why is the mirror down?
    cy > 0: use the mount command
    *: di joined
    di > 0: or try the Disks app
    ann > 2: that worked, thanks
"""


@pytest.fixture
def show(page, tmp_path):
    """Open the viewer of some rows; by default two channels, a day apart."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def open_rows(rows=None):
        if rows is None:
            rows = transcript(CHAT)
            rows[4] = replace(rows[4], confidence=0.4)
            (other,) = transcript("ann: good morning", "#other")
            rows.append(replace(other, time=other.time + timedelta(days=1)))
        Result(rows).write(tmp_path / "chat.html")
        page.goto((tmp_path / "chat.html").as_uri())

    yield open_rows
    assert requests == [(tmp_path / "chat.html").as_uri()]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def styles(page, selector, name):
    read = "(all, name) => all.map((each) => getComputedStyle(each)[name])"
    return page.eval_on_selector_all(selector, read, name)


def test_the_log_and_its_conversations(page, show):
    show()
    assert texts(page, "#summary") == ["7 messages · 3 conversations"]
    assert texts(page, "#talks .status") == ["✓ solved", "○ unanswered"]
    assert texts(page, "#talks-0 .people > *") == ["ann", "cy", "di"]
    for name in ("backgroundColor", "clipPath"):
        disk, mirror, reply, *_ = styles(page, "#log .node", name)
        assert disk == reply != mirror
    assert [dashes == "none" for dashes in styles(page, "#log path", "strokeDasharray")] == [
        True,
        False,
        True,
    ]
    assert texts(page, "#log .doubt") == texts(page, "#log-4 .doubt") == ["40% sure"]


def test_an_arc_joins_a_reply_to_its_parent(page, show):
    show()
    arc = page.locator("#log path").last.bounding_box()
    parent, reply = (page.locator(f"#log-{n} .node").bounding_box() for n in (2, 5))
    assert parent["y"] - 3 < arc["y"] < parent["y"] + parent["height"]
    assert reply["y"] < arc["y"] + arc["height"] < reply["y"] + reply["height"] + 3


def test_following_as_a_transcript_and_as_a_tree(page, show):
    show()
    page.click("#log-2")
    assert texts(page, "#thread .author") == ["ann", "cy", "di", "ann"]
    page.click("#as-tree")
    assert texts(page, "#thread .author") == ["ann", "cy", "ann", "di"]
    root, branch, *_ = styles(page, "#thread .message", "paddingLeft")
    assert root != branch
    page.click("#close")
    assert page.is_hidden("#thread")


def test_search_and_filters(page, show):
    show()
    for control, value, authors in [
        ("#search", "DISK", ["ann", "di"]),
        ("#search", "?", ["ann", "ben"]),
        ("#person", "Ann", ["ann"] * 3),
        ("#from", "2024-03-17", ["ann"]),
        ("#to", "2024-03-15", []),
    ]:
        page.fill(control, value)
        assert texts(page, "#log .author") == authors
        assert len(texts(page, "#log mark")) == (2 if control == "#search" else 0)
        page.fill(control, "")
    page.select_option("#channel", label="#other")
    assert texts(page, "#talks .opening") == ["good morning"]
    page.select_option("#channel", "")
    page.check("#unanswered")
    assert texts(page, "#log .author") == ["ben"]


def test_the_keyboard_alone(page, show):
    show()
    for key in ["j", "ArrowDown", "j", "Enter"]:
        page.keyboard.press(key)
    assert texts(page, "#thread-title") == ["4 messages"]
    page.keyboard.press("u")
    assert texts(page, "#log [aria-selected=true] .author") == ["ann"]
    page.keyboard.press("n")
    assert texts(page, "#thread .author") == ["ben"]
    page.keyboard.press("Escape")
    page.keyboard.type("/morning")
    assert page.is_hidden("#thread")
    assert texts(page, "#log .text") == ["good morning"]


def test_dark_follows_the_system_and_can_be_switched(page, show):
    page.emulate_media(color_scheme="dark")
    show()
    dark = styles(page, "body", "backgroundColor")
    page.click("#theme")
    assert dark != styles(page, "body", "backgroundColor") == ["rgb(255, 255, 255)"]


def test_a_phone_shows_one_pane_at_a_time(page, show):
    page.set_viewport_size({"width": 360, "height": 700})
    show()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.is_hidden("#talks")
    page.click("#show-talks")
    page.click("#talks-0")
    assert page.locator("#thread").bounding_box()["width"] == 360


def test_chat_text_stays_text(page, show):
    show(hostile_rows())
    page.click("#talks-0")
    assert page.locator("img, iframe").count() == 0
    assert page.locator("script").count() == 2
    for selector in ("#log .text", "#thread .text", "#log .author"):
        shown = texts(page, selector)
        assert shown[:-3] == HOSTILE[:-3]
        assert shown[-2] == r"\u202egpj.exe\u2066 שלום مرحبا"
    assert texts(page, "h1") == HOSTILE[:1]


def test_a_long_log_keeps_few_elements(page, show):
    rows = []
    for number in range(100_000):
        rows.append(row(rows, "ann", f"line {number}", number - 1 if number % 9 else None))
    show(rows)
    page.evaluate("log.scrollTop = log.scrollHeight / 2")
    page.wait_for_selector("#log-50000")
    page.keyboard.press("End")
    page.wait_for_selector("#log-50000", state="detached")
    assert 0 < page.locator("#log-99999").bounding_box()["y"] < 900
    assert page.locator("[role=option]").count() < 500


def test_no_rows(page, show):
    show([])
    page.keyboard.type("jntu\n")
    assert texts(page, "#summary") == ["0 messages · 0 conversations"]


def test_a_result_displays_itself_in_a_notebook(page):
    page.set_content(Result(hostile_rows())._repr_html_())
    assert page.frame_locator("iframe").locator("#log-0 .text").text_content() == HOSTILE[0]
    assert "first 5,000 of 5,200" in Result(transcript("ann: hi\n" * 5200))._repr_html_()
