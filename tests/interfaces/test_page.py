import re

import openpyxl
import pytest
from corpus import BUILDER, LIGHTHOUSE, filler, write_pdf
from playwright.sync_api import expect

MILL = "Who built the mill?"
UNSAID = "What did the lighthouse cost?"


@pytest.fixture(autouse=True)
def opened(page, server):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(server)
    expect(page.locator(".files")).to_contain_text("book.pdf")
    yield
    assert all(url.startswith(("http://127.0.0.1:", "data:", "blob:")) for url in requests)


def ask(page, question):
    page.fill("#question", question)
    page.keyboard.press("Enter")


def newest(page, selector=".quote"):
    return page.locator(".card").first.locator(selector)


def paste(page, text):
    """Typing a long text would take too long."""
    page.evaluate("text => Object.assign(document.getElementById('text'), { value: text }).oninput()", text)


def tab_to(page, selector):
    for _ in range(60):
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


def extract(page, question=BUILDER, kind="text"):
    page.check("[value=extract]")
    page.fill("#name-0", "it")
    page.fill("#question-0", question)
    page.select_option("#kind-0", kind)
    page.click("#extract")


def downloaded(page):
    with page.expect_download() as download:
        page.locator("#download").press("Enter")
    with open(download.value.path(), "rb") as file:  # noqa: PTH123
        return download.value.suggested_filename, openpyxl.load_workbook(file)


def failing(route):
    route.fulfill(status=502, body="<h1>Bad gateway</h1>")


def test_an_empty_page_offers_an_example_with_steps_and_line_items(page, running, check_access):
    with running("serve") as (address, _):
        page.goto(address)
        expect(page.locator("#work")).to_be_hidden()
        check_access(page)
        page.click("#example")
        expect(newest(page, ".quote ol li")).to_have_count(3)
        expect(page.locator("mark")).to_be_in_viewport()
        page.check("[value=extract]")
        page.click("#extract")
        expect(page.locator("#rows tr").first).to_contain_text(re.compile("DK-2087.*£41.50.*30 days.*2 lines"))
        expect(page.locator("#rows tr").first).to_be_in_viewport()
        expect(page.locator("#rows tr").last).to_contain_text("not found")
        page.click(".opener")
        expect(page.locator(".lines tbody tr").last).to_contain_text(re.compile("Spare filter.*3.*£7.50"))
        check_access(page)
        sheet = downloaded(page)[1]["Fields"]
        assert sheet["D2"].value == "30 days" and not sheet["B3"].value and "not found" in sheet["B3"].number_format


def test_by_keyboard_markup_stays_text_and_an_emoji_shifts_nothing(page, check_access):
    text = f"😀😀 <b>Notes</b> <img src=x>\n\n{LIGHTHOUSE}"
    tab_to(page, "#paste")
    page.keyboard.press("Enter")
    for selector, typed in (("#text", text), ("#question", f"<i>{BUILDER}")):
        tab_to(page, selector)
        page.keyboard.insert_text(typed)
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text("Robert Stevenson")
    assert page.text_content(".frame") == text and page.locator(".frame *, .card i").count() == 1
    check_access(page)


def test_a_pdf_shows_its_pages_and_a_file_is_named_once_from_its_folder_on(page, check_access):
    expect(page.locator(".files li")).to_contain_text(["book.pdf2 pages", "rumour.txt", "secret.keySkipped. It "])
    page.get_by_label("Remove rumour.txt").click()
    ask(page, BUILDER)
    expect(newest(page, ".place")).to_contain_text("book.pdf · page 2")
    expect(page.locator(".box").first).to_be_in_viewport()
    check_access(page)
    page.get_by_role("button", name="book.pdf", exact=True).press("Enter")
    expect(page.locator("#viewer .pager")).to_contain_text("Page 1 of 2")
    page.locator("#viewer").get_by_label("Next page").press("Enter")
    expect(page.locator("#viewer .pager")).to_contain_text("Page 2 of 2")
    check_access(page)
    page.keyboard.press("Escape")
    page.get_by_text("Put back").click()
    expect(page.locator(".files")).to_contain_text("rumour.txt")


def test_declining_lists_passages_and_earlier_answers_stay_with_their_source(page, check_access):
    paste(page, LIGHTHOUSE)
    ask(page, BUILDER)
    expect(page.locator("mark")).to_have_text("Robert Stevenson")
    for job in ("extract", "ask"):
        page.check(f"[value={job}]")
    expect(page.locator("mark")).to_be_visible()
    ask(page, UNSAID)
    expect(page.locator(".declined .others")).to_contain_text("Bell Rock")
    check_access(page)
    page.reload()
    expect(page.locator(".card h2")).to_have_text([UNSAID, BUILDER])
    page.get_by_text("Show the source").click()
    expect(page.locator("mark")).to_have_text("Robert Stevenson")


def test_steps_keep_their_numbers_and_code_its_lines(page):
    html = """async ([text, kind]) => (await import('/page/quotes.js')).quoted(text, kind).innerHTML"""
    steps = page.evaluate(html, ["Do <this>:\n\n3. Lift\n   it.\n   - gently\n4) Dry it.", "list"])
    assert steps == '<p>Do &lt;this&gt;:</p><ol><li value="3">Lift it.\n- gently</li><li value="4">Dry it.</li></ol>'
    assert "<code>a\n  b</code>" in page.evaluate(html, ["a\n  b", "code"])


def test_a_chosen_rate_stays_and_the_page_says_why_it_cannot_be_had(page):
    rates = {"paragraphs": 0.08, "documents": 0.131}
    page.route("**/health", lambda route: route.fulfill(json=route.fetch().json() | {"lowest_error_rates": rates}))
    page.reload()
    paste(page, LIGHTHOUSE)
    page.select_option("#rate", "0.1")
    expect(page.locator("#promise")).to_contain_text("This holds")
    paste(page, filler(200))
    page.reload()
    expect(page.locator("#promise")).to_contain_text(re.compile("cannot promise at most 10%.* is 14%.*demur review"))
    expect(page.locator("#rate")).to_have_value("0.1")
    ask(page, BUILDER)
    expect(page.locator(".failed")).to_contain_text("Not asked")


def test_a_dropped_folder_is_read_with_its_faults_and_files_come_and_go(page, tmp_path):
    (folder := tmp_path / "<b>mine").mkdir()
    write_pdf(folder / "mill.pdf", "", "The mill was built by Ada Lund.")
    (folder / "torn.docx").write_bytes(b"PK")
    drop(page, folder)
    expect(page.locator("#listing")).to_contain_text(re.compile("torn.docxSkipped.*1 page without text"))
    page.fill("#question", MILL)
    page.reload()
    page.click("#ask")
    expect(newest(page, ".place")).to_contain_text("<b>mine/mill.pdf · page 2")
    page.set_input_files("#files", write_pdf(tmp_path / "new.pdf", "The mill was built by Bo Holm."))
    page.get_by_label("Remove <b>mine/mill.pdf").click()
    expect(page.locator(".files li")).to_contain_text(["torn.docx", "new.pdf"])
    ask(page, MILL)
    expect(newest(page)).to_have_text("Bo Holm")


def test_a_question_waits_for_a_file_that_is_still_opening(page, tmp_path):
    held = []
    page.route("**/ui/file?*", lambda route: held.append(route))
    page.set_input_files("#files", write_pdf(tmp_path / "a.pdf", "The mill was built by Ada Lund."))
    expect(page.locator("#notice")).to_contain_text("Opening a.pdf")
    ask(page, MILL)
    page.wait_for_timeout(200)
    held[0].continue_()
    expect(newest(page)).to_have_text("Ada Lund")


@pytest.mark.parametrize("ending", ["fails", "is cancelled"])
def test_after_a_drop_that_went_wrong_the_next_question_is_answered(page, tmp_path, ending):
    page.route("**/ui/file?*", failing if ending == "fails" else lambda route: None)
    page.set_input_files("#files", write_pdf(tmp_path / "a.pdf", "A mill."))
    if ending == "is cancelled":
        page.click("#cancel")
    expect(page.locator("#notice")).to_contain_text(re.compile("502|Cancelled"))
    ask(page, BUILDER)
    expect(newest(page)).to_contain_text(re.compile("Stevenson|Rennie"))
    expect(page.locator("#notice")).to_be_empty()


def test_a_failed_question_has_its_own_card_and_the_last_answer_keeps_its(page):
    ask(page, BUILDER)
    expect(page.locator(".source")).to_be_visible()
    page.route("**/ui/ask", failing)
    ask(page, MILL)
    expect(page.locator(".failed")).to_contain_text(f"{MILL}The server cannot be reached just now (status 502)")
    expect(page.locator(".answered h2")).to_have_text(BUILDER)
    expect(page.locator("#question")).to_have_value(MILL)
    page.route("**/ui/ask", lambda route: None)
    page.clock.install()
    page.get_by_text("Try again").click()
    expect(page.locator("#progress")).to_be_visible()
    page.clock.fast_forward(9000)
    expect(page.locator("#notice")).to_contain_text("taking a long time")
    page.click("#cancel")
    expect(page.locator(".failed")).to_contain_text("Cancelled.")


def test_a_restarted_server_is_sent_the_long_text_and_the_files_again(page, running, tmp_path):
    with running("serve", "--model=small") as (address, _):
        page.goto(address)
        page.set_input_files("#files", write_pdf(tmp_path / "a.pdf", LIGHTHOUSE))
        paste(page, f"{filler(400)}{' ' * 1_100_000}\n\nThe old mill was built by Ada Lund.")
        ask(page, "Who built the old mill?")
        expect(page.locator("mark")).to_contain_text("Ada Lund")
    with running("serve", "--model=small", port=address.rpartition(":")[2]):
        for question, answer in (("Who built the old mill?", "Ada Lund"), (BUILDER, "Robert Stevenson")):
            ask(page, question)
            expect(newest(page)).to_contain_text(answer)


def test_extract_takes_the_files_as_they_are_now(page, running, tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.txt").write_text(LIGHTHOUSE)
    with running("serve", tmp_path, "--model=tiny") as (address, _):
        page.goto(address)
        expect(page.locator(".files")).to_contain_text("b.txt")
        (tmp_path / "a.txt").rename(tmp_path / "c.txt")
        page.wait_for_timeout(1200)
        extract(page)
        expect(page.locator("#rows th")).to_have_text(["b.txt", "c.txt"])


def test_by_keyboard_a_cell_is_corrected_and_the_workbook_has_that(page, check_access):
    tab_to(page, "[name=job]")
    page.keyboard.press("ArrowRight")
    for typed in ("builder", BUILDER):
        page.keyboard.press("Tab")
        page.keyboard.insert_text(typed)
    page.keyboard.press("Enter")
    expect(page.locator("#rows td")).to_contain_text(["Robert Stevenson", "John Rennie", "Skipped"])
    tab_to(page, "[title=Correct]")
    page.keyboard.press("Enter")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text("=Stevenson")
    check_access(page)
    page.keyboard.press("Enter")
    expect(page.locator("#rows td").first).to_contain_text("=Stevensoncorrected")
    with page.expect_response(lambda response: "secret" in (response.request.post_data or "")):
        page.click("#extract")
    expect(page.locator("#count")).to_contain_text("3 files. A shaded")
    name, book = downloaded(page)
    assert (name, book["Fields"]["B2"].value, book["Fields"]["B2"].data_type) == ("fields.xlsx", "=Stevenson", "s")
    assert [cell.value for cell in book["Evidence"][2]][-2:] == ["no", "=Stevenson"]


def test_a_failed_extract_keeps_the_table_and_marks_its_field(page, check_access):
    extract(page)
    expect(page.locator("#count")).to_contain_text("3 files.")
    page.select_option("#kind-0", "pattern")
    page.fill("#detail-0", "(a")
    page.click("#extract")
    expect(page.locator(".field .fault")).to_contain_text("The pattern is no regular expression")
    expect(page.locator("#detail-0[aria-invalid=true]")).to_be_focused()
    check_access(page)
    page.route(
        "**/ui/fields", lambda route: failing(route) if "rumour" in route.request.post_data else route.continue_()
    )
    extract(page, MILL)
    expect(page.locator("#notice")).to_contain_text("502")
    expect(page.locator("#rows td")).to_contain_text(["Robert Stevenson", "John Rennie", "Skipped"])


def test_a_cancelled_table_says_that_it_is_partial(page):
    page.route("**/ui/fields", lambda route: None if "rumour" in route.request.post_data else route.continue_())
    extract(page)
    expect(page.locator("#count")).to_contain_text("1 of 3 files so far")
    page.click("#cancel")
    expect(page.locator("#count")).to_contain_text("partial")
    name, book = downloaded(page)
    assert "partial" in name and ["partial" in (row[2] or "") for row in book["Fields"].values] == [
        False,
        False,
        True,
        True,
    ]
