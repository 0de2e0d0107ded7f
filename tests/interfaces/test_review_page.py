import json
import shutil

import httpx2 as httpx
import pytest
from corpus import PEOPLE
from playwright.sync_api import expect

import demur


@pytest.fixture
def answers(cli, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for number in range(14):
        (folder / f"<i>{number}.txt").write_text(
            f"The mill was built by {PEOPLE[number % 12]}. <b>Zed</b> lives there."
        )
    cli("extract", "--field", "who=Who built the mill?", folder, "--model", "tiny", "--out", tmp_path / "a.jsonl")
    return tmp_path / "a.jsonl"


def judged(path):
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    return sorted((row["correct"], row["correction"] or "") for row in rows if row.get("correct") is not None)


def press(page, key, count):
    expect(page.locator("#right")).to_be_enabled()
    page.keyboard.press(key)
    expect(page.locator("#count")).to_have_text(count)
    expect(page.locator("#notice")).to_be_empty()


def test_keys_judge_a_kill_loses_nothing_and_the_end_is_a_reader(page, running, answers, check_access):
    with running("review", answers) as (address, process):
        page.goto(address)
        expect(page.locator("#source")).to_contain_text("<b>Zed</b> lives there")
        expect(page.locator("mark")).to_have_text(page.text_content("#verdict"))
        check_access(page)
        expect(page.locator("mark")).to_be_in_viewport()
        press(page, "y", "1 of 14 judged")
        press(page, "s", "1 of 14 judged, 1 skipped")
        press(page, "n", "2 of 14 judged, 1 skipped")
        press(page, "u", "1 of 14 judged, 1 skipped")
        page.locator("#source .text").dblclick(position={"x": 60, "y": 18})
        expect(page.locator("#correction")).to_have_value("mill")
        press(page, "Enter", "2 of 14 judged, 1 skipped")
        process.kill()
    assert judged(answers) == [(False, "mill"), (True, "")]
    with running("review", answers) as (address, _):
        page.goto(address)
        expect(page.locator("#count")).to_have_text("2 of 14 judged, 1 skipped")
        for count in range(3, 15):
            press(page, "y", f"{count} of 14 judged" + ", 1 skipped" * (count < 14))
        expect(page.locator("#written")).to_contain_text("a-reader")
        expect(page.locator("#rates")).to_contain_text("On the field who: 1 wrong of 14")
    assert demur.load(answers.with_name("a-reader")).parts.manifest.fields["who"].questions == 14


def test_neither_a_second_tab_nor_another_site_overwrites_a_judgement(page, running, answers):
    with running("review", answers) as (address, _), httpx.Client(base_url=address, trust_env=False) as client:
        page.goto(address)
        expect(page.locator("#count")).to_have_text("0 of 14 judged")
        judgement = {"key": client.post("/ui/next").json()["item"]["key"], "verdict": "right"}
        for headers in ({"Origin": "http://other.test"}, {"Sec-Fetch-Site": "cross-site"}, {"Host": "other.test"}):
            assert client.post("/ui/judge", json=judgement, headers=headers).status_code in (403, 421)
        assert not judged(answers) and client.post("/ui/judge", json=judgement).is_success
        page.keyboard.press("n")
        expect(page.locator("#notice")).to_contain_text("judged elsewhere")
    assert judged(answers) == [(True, "")]


def test_a_slip_of_the_hand_judges_nothing(page, running, answers):
    with running("review", answers) as (address, _):
        page.goto(address)
        page.dblclick("#right", delay=60)
        press(page, "n", "2 of 14 judged")
        page.clock.install()
        page.clock.pause_at(10**10)
        press(page, "y", "3 of 14 judged")
        page.keyboard.press("y")
        page.clock.resume()
        for key, count, deselect in (("n", 4, True), ("y", 5, False)):
            page.locator("#source .text").dblclick(position={"x": 60, "y": 18})
            expect(page.locator("#correction")).to_have_value("mill")
            if deselect:
                page.click("#question")
                expect(page.locator("#correction")).to_have_value("")
            press(page, key, f"{count} of 14 judged")
    assert judged(answers) == [(False, "")] * 2 + [(True, "")] * 3


def test_the_page_says_that_a_document_is_missing_and_why_nothing_is_certified(page, running, answers):
    shutil.rmtree(answers.with_name("in"))
    with running("review", answers, "--size", "2") as (address, _):
        page.goto(address)
        expect(page.locator("#missing")).to_contain_text("is missing or has changed")
        press(page, "y", "1 of 2 judged")
        press(page, "n", "2 of 2 judged")
        expect(page.locator("#written")).to_contain_text("certifies no useful rate")
        expect(page.locator("#written")).not_to_contain_text("--max-error")
        expect(page.locator("#rates")).to_contain_text("At most 20% wrong: not certified; too few judgements")


def test_a_table_is_corrected_by_document_and_ends_with_the_command_that_learns(page, running, answers, check_access):
    with running("review", answers, "--by-document", "--size=3") as (address, _):
        page.goto(address)
        expect(page.locator("#source")).to_contain_text("<b>Zed</b> lives there")
        check_access(page)
        page.locator("#source").dblclick(position={"x": 60, "y": 18})
        expect(page.get_by_label("who")).to_have_value("mill")
        (field := page.get_by_label("who")).fill("A long address " * 9)
        assert field.evaluate("own => own.scrollHeight <= own.clientHeight")
        field.fill("mill")
        for count, words in enumerate(("mill", "the moon", "zed", ""), 1):
            page.wait_for_timeout(400)
            if words != "mill":
                page.get_by_label("who").fill(words)
            page.keyboard.press("Enter")
            if words == "the moon":
                expect(page.locator("#notice")).to_contain_text("does not hold the words")
            expect(page.locator("#count")).to_have_text(f"{count - (count > 1)} of 3 documents corrected")
        expect(page.locator("#command")).to_contain_text(f"demur train adapt --init base --train {answers} --out")
        check_access(page)
    assert judged(answers) == [(False, "Zed"), (False, "mill"), (False, "none")]
