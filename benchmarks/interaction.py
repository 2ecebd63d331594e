"""How long each action takes to paint in Chromium, against an empty Streamlit rerun."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.harness import chromium, new_page, serving, settle, type_sentence

REPEATS, WARM_UP = 11, 2
STOPWATCH = Path(__file__).with_name("stopwatch.js").read_text()
EMPTY_APP = (sys.executable, "-m", "streamlit", "run", "benchmarks/empty_app.py")

# Each is 11 characters, which with the end token makes 12 tokens.
SENTENCES = [
    f"{who}{when}想去{where}{what}。"
    for what in ("看书", "学习", "休息", "工作")
    for who in "我你他她"
    for when in ("今天", "明天", "现在")
    for where in ("图书馆", "朋友家")
]
UNSEEN = iter(SENTENCES[1:])  # each is typed once, so that the server remembers no run of it
BOXES = ("encoder.self_attention", "decoder.cross_attention", "encoder.feed_forward", "decoder.self_attention.norm")
LONG = ("我的朋友今天想去图书馆看书，" * 10)[:126] + "。"


def timed(page: Page, act: Callable[[], object], done: str) -> float:
    page.evaluate(f"(\n{STOPWATCH})(() => {done})")
    act()
    return float(page.evaluate("window.elapsed"))


def changed(page: Page, reading: str) -> str:
    """A condition: this reading is no longer what it is now."""
    page.evaluate(f"window.before = {reading}")
    return f"{reading} !== window.before"


def text_of(selector: str) -> str:
    return f"document.querySelector('{selector}')?.textContent"


def empty_rerun(page: Page, turn: int) -> float:
    return timed(page, page.get_by_role("button", name="Rerun").click, changed(page, text_of("[data-testid=stText]")))


def new_sentence(page: Page, turn: int, picture: str = ".heat svg") -> float:
    box = page.locator('[data-id="text"]')
    box.fill(next(UNSEEN))
    return timed(page, lambda: box.press("Enter"), changed(page, text_of(picture)))


def another_head(page: Page, turn: int) -> float:
    head = f"cross.{turn % 3}.{turn % 2}"
    return timed(page, page.locator(f'[data-id="{head}"]').click, f"document.querySelector('[data-head=\"{head}\"]')")


def open_box(page: Page, turn: int) -> float:
    box = f'.handle[data-id="{BOXES[turn % len(BOXES)]}"]'
    return timed(page, page.locator(box).click, f"document.querySelector('{box}[aria-expanded=true]')")


def step(page: Page, turn: int, key: str = "ArrowRight") -> float:
    reading = "document.querySelector('[data-step]').dataset.step"
    return timed(page, lambda: page.keyboard.press(key), changed(page, reading))


def click(page: Page, turn: int) -> float:
    cells = page.locator("svg.result .surface")
    done = changed(page, text_of(".arithmetic .lines"))
    return timed(page, lambda: cells.click(position={"x": 40 + 35 * (turn % 4), "y": 60}), done)


def edit_cell(page: Page, turn: int) -> float:
    cell = page.locator('[data-id="input-1-1"]')
    cell.fill(str(20 + turn))
    return timed(page, lambda: cell.press("Enter"), changed(page, text_of(".arithmetic .lines")))


def what_if(page: Page, turn: int) -> float:
    type_sentence(page, next(UNSEEN))
    switch = page.get_by_text("The division by √d", exact=True)
    milliseconds = timed(page, switch.click, changed(page, text_of("[data-key=what-if-probabilities]")))
    settle(page)
    switch.click()
    return milliseconds


def one_step(page: Page, turn: int) -> float:
    """Until the loss curve, which is drawn last, has its new point."""
    press = page.get_by_role("button", name="One step").click
    return timed(page, press, changed(page, text_of("[data-key=taught-loss] .gtitle")))


def another_snapshot(page: Page, turn: int) -> float:
    type_sentence(page, next(UNSEEN))
    slider = page.locator('[data-id="at"]')
    key = "ArrowRight" if turn % 12 < 6 else "ArrowLeft"
    return timed(page, lambda: slider.press(key), changed(page, text_of("[data-key=neighbours]")))


GRADIENT = "/learning?tour=off&step=grad.decoder.2.cross_attention.masked&target=I would like to read a book today."
SCORES = "/?tour=off&step=encoder.0.self_attention.scores"
FROM_THE_TOP = "/?tour=off&step=encoder.0.self_attention.q"
FROM_THE_END = "/?tour=off&step=encoder.0.self_attention.norm.normalized&layer=1"
CASES: list[tuple[str, str, str, Callable[[Page, int], float], int | None]] = [
    ("a new sentence", "/attention?", SENTENCES[0], new_sentence, 5),
    ("another head", "/attention?", SENTENCES[0], another_head, 2),
    ("flow: a new sentence", "/flow?", SENTENCES[0], partial(new_sentence, picture=".flow svg"), 8),
    ("flow: opening a box", "/flow?", SENTENCES[0], open_box, 3),
    ("a step", FROM_THE_TOP, SENTENCES[0], step, 3),
    ("the previous step", FROM_THE_END, SENTENCES[0], partial(step, key="ArrowLeft"), 3),
    ("a click on a cell", SCORES, SENTENCES[0], click, 3),
    ("a step, 128 tokens", FROM_THE_TOP, LONG, step, None),
    ("a click, 128 tokens", SCORES, LONG, click, None),
    ("an edited table cell", "/norms?", SENTENCES[0], edit_cell, 4),
    ("a what-if", "/what_if?switches=positions", SENTENCES[0], what_if, 5),
    ("a click on a gradient", GRADIENT, SENTENCES[0], click, 3),
    (
        "a training step",
        "/learning?part=teach&target=Today I would like to read at the library.",
        SENTENCES[0],
        one_step,
        8,
    ),
    ("another snapshot", "/learning?part=replay", SENTENCES[0], another_snapshot, 8),
    ("the lens", "/meaning?part=lens", SENTENCES[0], partial(new_sentence, picture="[data-key=lens]"), 8),
    ("the attribution", "/meaning?part=why", SENTENCES[0], partial(new_sentence, picture="[data-key=share-bars]"), 8),
]


def requests_while_playing(page: Page, url: str) -> int:
    """Opens the picture, points at every token, and plays the translation to its end."""
    sent: list[object] = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.on("request", lambda request: sent.append(request))
    page.goto(url)
    settle(page)
    page.wait_for_load_state("networkidle")
    assert sent, "loading the page sends requests, so none are being seen"
    sent.clear()
    for label in page.locator(".flow .label").all():
        label.hover()
    page.locator('[data-id="flow-play"]').click()
    page.locator(".flow .playing").wait_for()
    page.locator(".flow .playing").wait_for(state="detached")
    return len(sent)


def main(wanted: str) -> None:
    with serving() as app, serving(EMPTY_APP, "--server.port") as empty, chromium() as browser:
        yardstick, page, megabytes = new_page(browser), new_page(browser), 0.0
        yardstick.goto(empty.url)
        yardstick.get_by_text("run 1").wait_for()
        for name, path, text, action, target in (case for case in CASES if wanted in case[0]):
            page.goto(f"{app.url}{path}&text={text}")
            ours, theirs = [], []
            for turn in range(WARM_UP + REPEATS):  # in turns, so that both meet the same conditions
                settle(page)
                theirs.append(empty_rerun(yardstick, turn))
                page.wait_for_timeout(100)
                ours.append(action(page, turn))
            took, baseline = median(ours[WARM_UP:]), median(theirs[WARM_UP:])
            megabytes = max(megabytes, app.megabytes())
            goal = f"(target {target}x)" if target else ""
            print(f"{name:22} {took:5.0f} ms / empty {baseline:3.0f} ms = {took / baseline:4.1f}x {goal}", flush=True)
        if wanted in "flow":
            count = requests_while_playing(new_page(browser), f"{app.url}/flow?text={SENTENCES[0]}")
            print(f"flow: hover and Play   {count:5} requests (target 0)")
        print(f"server memory: {megabytes:.0f} MB")


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
