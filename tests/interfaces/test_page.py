import pytest
from corpus import BUILDER, LIGHTHOUSE, UNANSWERED, write_pdf
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


@pytest.fixture(autouse=True)
def opened(page, server):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(server)
    expect(page.locator("#promise")).to_contain_text("calibrated")
    yield
    assert all(url.startswith(server) for url in requests)


def ask(page, question):
    page.fill("#question", question)
    page.keyboard.press("Enter")


def test_by_keyboard_on_a_phone_markup_stays_text_and_an_emoji_shifts_nothing(page):
    text = f"😀😀 <b>Notes</b> <img src=x>\n\n{LIGHTHOUSE}"
    for keys, typed in ((["Tab"], text), (["Tab", "Tab"], BUILDER)):
        for key in keys:
            page.keyboard.press(key)
        page.keyboard.insert_text(typed)
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("Robert Stevenson")
    assert page.text_content("#passage") == text and page.locator("#passage *").count() == 1
    other = page.locator("#choices button").nth(1)
    other.press("Enter")
    expect(page.locator("mark")).to_have_text(other.text_content())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_declining_is_said_plainly_and_the_rate_is_sent(page):
    page.fill("#text", LIGHTHOUSE)
    ask(page, UNANSWERED)
    expect(page.locator("#verdict")).to_have_text("No answer.")
    with page.expect_request("**/ask") as sent:
        page.select_option("#rate", "0.2")
    assert sent.value.post_data_json["max_error"] == 0.2
    expect(page.locator("#detail")).to_contain_text("at most 20% wrong")


def test_a_file_can_be_opened_or_dropped(page, tmp_path):
    page.set_input_files("#file", write_pdf(tmp_path / "a.pdf", "Ada built the mill."))
    expect(page.locator("#text")).to_have_value("Ada built the mill.")
    dropped = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File(['x'], 'b.pdf')); return d; }"
    )
    page.dispatch_event("#text", "drop", {"dataTransfer": dropped})
    expect(page.locator("#verdict")).to_contain_text("b.pdf is damaged")


def test_without_a_text_it_asks_the_server_s_documents(page):
    ask(page, BUILDER)
    expect(page.locator("mark")).to_have_text("Robert Stevenson")
    expect(page.locator("#detail")).to_contain_text("book.pdf, page 2")
