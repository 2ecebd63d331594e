import csv
import io
import json
import random

from playwright.sync_api import expect

from benchmarks.harness import settle
from tests.browser.actions import open_page, press
from tests.course.handed_in import CAT, entry
from transformer.course.hand_in.collection import collect
from transformer.course.hand_in.marking import ASKERS


def answer(page, question, *typed):
    box = page.locator(f'[data-key="{question}"] input')
    for each in typed:
        box.fill(each)
        box.press("Enter")
        settle(page)


def saved(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.path().read_bytes()


def test_answers_go_from_a_phone_to_the_teachers_table(new_tab, server, visit):
    phone = new_tab((390, 844), permissions=["clipboard-read"])
    phone.goto(f"{server.url}/?stop=check_seq2seq")
    settle(phone)
    answer(phone, "runs", "no idea", "5", "4", "共六次")
    phone.goto(f"{server.url}/?stop=check_decoder&text=他喜欢看书。")
    settle(phone)
    answer(phone, "masked_weight", "1/4")
    press(phone, "Show the answer")
    press(phone, "Hand in")
    phone.get_by_label("Your name").fill(" 李华 ")
    answer(phone, "masked_weight", "0")
    press(phone, "Copy")
    text, file = phone.evaluate("navigator.clipboard.readText()"), saved(phone, "Save as a file")
    assert file.decode() == f"{text}\n"
    press(phone, "Reset my answers")
    expect(phone.locator(".hand-in")).to_contain_text("in all chapters: 1.")

    page = visit("/teachers", part="collect")
    page.get_by_label("Paste the class chat").fill(f"[10:02] Bo: {entry('=Bo')}\n[10:03] Bo: hello\n[10:04] {text}")
    press(page, "Mark the answers")
    page.locator("input[type=file]").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": file})
    expect(page.get_by_text("other messages: 2")).to_be_visible()
    open_page(page, "The course")
    page.go_back()
    expect(page.get_by_text("other messages: 2")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_contain_text("Left out the end token")
    assert list(csv.reader(io.StringIO(saved(page, "Save the table").decode("utf-8-sig")))) == [
        ["Name", "Answered", "Right at first", "Decoder runs", "Masked weight"],
        ["'=Bo", "1", "1", "✓", ""],
        ["李华", "2", "0", "✗ → ✓", "✗ → (✓)"],
    ]
    assert "5,✗ Left out the end token,6,我有一只猫。" in saved(page, "Save every").decode().replace('"', "")
    (link := page.locator(".js-plotly-plot a").first).scroll_into_view_if_needed()
    with page.expect_popup() as lesson:
        link.click(force=True)  # a real click at that place; Playwright misjudges what is on top inside an SVG text
    assert "stop=pick" in lesson.value.url


def test_a_long_hand_in_comes_in_parts_that_fit_a_chat(new_tab, server):
    chance = random.Random(0)
    runs = {name: CAT | {"text": "".join(chr(chance.randrange(0x4E00, 0x9000)) for _ in range(30))} for name in ASKERS}
    answers = {name: {"first": {"run": run, "digest": "abcd", "answer": "1", "time": 1}} for name, run in runs.items()}
    stored = json.dumps({"format": 2, "seen": [], "last": "", "answers": answers})
    page = new_tab()
    page.add_init_script(f"localStorage['glass.progress'] = {json.dumps(stored)}")
    page.goto(f"{server.url}/?stop=check_short")
    press(page, "Hand in")
    page.get_by_label("Your name").fill("Ann")
    press(page, "Copy part 2")
    parts = [box.input_value() for box in page.locator(".hand-in textarea").all()]
    found = collect([("", "\n".join(reversed(parts)))])
    assert (max(map(len, parts)) < 2000, found.remarks) == (True, [])
    assert {name: dict(first.run) for name, (first, _) in found.students[0].answers.items()} == runs
