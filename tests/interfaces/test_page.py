import openpyxl
import pytest
from corpus import BUILDER, LIGHTHOUSE, UNANSWERED, filler, write_pdf
from playwright.sync_api import expect

MILL = "Who built the mill?"


@pytest.fixture(autouse=True)
def opened(page, server):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(server)
    expect(page.locator("#promise")).to_contain_text("calibrated")
    yield
    assert all(url.startswith((server, "data:", "blob:")) for url in requests)


def ask(page, question):
    page.fill("#question", question)
    page.keyboard.press("Enter")


def tab_to(page, selector):
    for _ in range(40):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The keyboard never reaches {selector}.")


def drop(page, *paths):
    devtools, data = page.context.new_cdp_session(page), {"items": [], "files": list(map(str, paths))}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send(
            "Input.dispatchDragEvent", {"type": step, "x": 90, "y": 40, "data": data | {"dragOperationsMask": 1}}
        )


def test_by_keyboard_markup_stays_text_and_an_emoji_shifts_nothing(page, check_access):
    text = f"😀😀 <b>Notes</b> <img src=x>\n\n{LIGHTHOUSE}"
    for selector, typed in (("#text", text), ("#question", BUILDER)):
        tab_to(page, selector)
        page.keyboard.insert_text(typed)
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("Robert Stevenson")
    assert page.text_content("#source") == text and page.locator("#source .text *").count() == 1
    assert "confidence 0%" not in page.text_content("#choices")
    check_access(page)


def test_a_served_answer_shows_its_page_and_an_alternative_its_own_file(page, check_access):
    expect(page.locator("#served-faults")).to_contain_text("secret.key")
    page.route("**/ui/ask", lambda route: route.fulfill(json=sure(route.fetch().json())))
    ask(page, BUILDER)
    for quote, place in (("John Rennie", "rumour.txt"), ("Robert Stevenson", "book.pdf, page 2")):
        page.locator("#choices").get_by_role("button", name=quote, exact=True).press("Enter")
        expect(page.locator("#evidence-title")).to_contain_text(place)
        expect(page.locator("mark")).to_have_text(quote)
    expect(page.locator(".picture .box").first).to_be_visible()
    check_access(page)


def sure(reply):
    """So that the test does not hang on how likely the reader finds the second answer."""
    return reply | {"alternatives": [one | {"confidence": 0.5} for one in reply["alternatives"]]}


def test_declining_shows_the_closest_place_and_only_rates_that_can_be_had_are_offered(page):
    page.route("**/health", lambda route: route.fulfill(json=route.fetch().json() | {"lowest_error_rates": rates}))
    rates = {"paragraphs": 0.18, "documents": 0.1}
    page.reload()
    expect(page.locator("#rate option")).to_have_count(5)
    page.fill("#text", LIGHTHOUSE)
    expect(page.locator("#rate option")).to_have_text(["No limit", "At most 30%", "At most 20%"])
    ask(page, UNANSWERED)
    expect(page.locator("#verdict")).to_have_text("No answer.")
    expect(page.locator("mark")).not_to_be_empty()
    page.select_option("#rate", "0.2")
    expect(page.locator("#detail")).to_contain_text("at most 20% wrong")


def test_a_dropped_folder_is_read_with_its_faults_and_typed_text_survives(page, tmp_path):
    (folder := tmp_path / "<b>mine").mkdir()
    write_pdf(folder / "mill.pdf", "", "The mill was built by Ada Lund.")
    (folder / "torn.docx").write_bytes(b"PK")
    page.fill("#text", "My own notes.")
    drop(page, folder)
    expect(page.locator("#dropped-faults li")).to_contain_text(["torn.docx", "1 page without text"])
    page.fill("#question", MILL)
    page.reload()
    expect(page.locator("#dropped-names")).to_have_text("<b>mine/mill.pdf, and 1 skipped")
    expect(page.locator("#text")).to_have_value("My own notes.")
    page.click("#go")
    expect(page.locator("#detail")).to_contain_text("in <b>mine/mill.pdf, page 2")


def test_a_question_waits_for_a_file_that_is_still_opening(page, tmp_path):
    held = []
    page.route("**/ui/file?*", lambda route: held.append(route))
    page.set_input_files("#files", write_pdf(tmp_path / "a.pdf", "The mill was built by Ada Lund."))
    expect(page.locator("#notice")).to_contain_text("Opening a.pdf")
    ask(page, MILL)
    page.wait_for_timeout(200)
    held[0].continue_()
    expect(page.locator("#verdict")).to_have_text("Ada Lund")


def test_a_text_of_over_a_megabyte_can_be_asked(page, tmp_path):
    text = f"{filler(400)}{' ' * 1_100_000}\n\nThe old mill was built by Ada Lund."
    page.evaluate(
        """text => {
            const box = Object.assign(document.getElementById('text'), { hidden: true, value: text });
            box.dispatchEvent(new Event('input'));
        }""",
        text,
    )
    ask(page, "Who built the old mill?")
    expect(page.locator("#verdict")).to_have_text("Ada Lund")


def test_a_proxy_s_error_and_a_hung_server_are_told_on_the_screen(page):
    page.route("**/ui/ask", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    ask(page, BUILDER)
    expect(page.locator("#notice")).to_contain_text("cannot be reached just now (status 502)")
    expect(page.locator("#notice")).to_be_in_viewport()
    page.route("**/ui/ask", lambda route: None)
    page.clock.install()
    ask(page, BUILDER)
    expect(page.locator("#progress")).to_be_visible()
    page.clock.fast_forward(9000)
    expect(page.locator("#notice")).to_contain_text("taking a long time")
    page.click("#cancel")
    expect(page.locator("#notice")).to_have_text("Cancelled.")


def test_by_keyboard_the_extract_tab_ends_in_the_workbook(page, check_access):
    tab_to(page, "[name=job]")
    page.keyboard.press("ArrowRight")
    for typed in ("builder", BUILDER):
        page.keyboard.press("Tab")
        page.keyboard.insert_text(typed)
    page.keyboard.press("Enter")
    expect(page.locator("#rows td")).to_contain_text(["Robert Stevenson", "John Rennie", "Skipped"])
    check_access(page)
    tab_to(page, "#download")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    with open(download.value.path(), "rb") as file:  # noqa: PTH123
        assert openpyxl.load_workbook(file)["Fields"]["B2"].value == "Robert Stevenson"
