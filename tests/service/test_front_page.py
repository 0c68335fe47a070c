from pathlib import Path

from browser import chromium, page  # noqa: F401

EXAMPLE = Path("examples/help-channel.log")
DROP = """text => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "dropped.log"));
  document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def first_message(tab):
    return tab.frame_locator("#viewer").locator("#log .message").first.inner_text()


def test_a_dropped_export_shows_in_the_viewer_as_text(page, service):  # noqa: F811
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(service.url)
    markup = "</script><img src=x onerror=alert(1)>"
    page.evaluate(DROP, f"[10:00] <amara> {markup}\n[10:01] <bjorn> amara: no\n")
    assert markup in first_message(page)
    assert all(url.startswith(service.url) for url in requests)


def test_the_page_asks_for_a_token_and_explains_a_bad_file(chromium, locked):  # noqa: F811
    tab = chromium.new_page()
    tab.goto(locked.url)
    tab.set_input_files(
        "#file", {"name": "<b>.png", "mimeType": "image/png", "buffer": b"\x00\x01"}
    )
    tab.fill("#token", "sesame")
    tab.press("#token", "Enter")
    tab.locator("#status.failed", has_text="<b>.png").wait_for()
    tab.set_input_files("#file", EXAMPLE)
    assert first_message(tab)
