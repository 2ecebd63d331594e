import sys

import pytest
from playwright.sync_api import expect

import transformer
from benchmarks.harness import APP, serving, settle, type_sentence
from tests.browser.actions import click, click_cell, number, point_at_cell, press, shown_value, step_of
from transformer.topics.walkthrough.walk import TOUR
from transformer.trace.address import Address
from transformer.ui.operations import VIEWS
from transformer.ui.scene import lesson_text

SCORES = "encoder.0.self_attention.scores"


def wait_for_step(page, name):
    page.wait_for_selector(f'[data-step="{name}"]')
    settle(page)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_whole_tour(visit, language):
    page = visit(lang=language)
    for stop, step in TOUR.items():
        settle(page)
        assert Address.parse(step_of(page)).in_layer(0)[1:] == step[1:]  # the layer is the clearest head's
        expect(page.locator(".attempt")).to_contain_text(lesson_text(f"tour.{stop}", language, columns=False))
        expect(page.locator("svg.result, .bar").first).to_be_in_viewport(ratio=0.99)
        expect(page.locator(".arithmetic .value, .outcome")).to_be_in_viewport()
        page.locator('[data-id="next"]').click()
    expect(page.locator(".outcome b")).to_have_text("have")
    click(page, '[data-id="tour"]')
    expect(page.locator(".count")).to_have_text("199 / 199")


@pytest.mark.slow
def test_every_kind_of_operation(visit, family_folders):
    unseen, names = set(VIEWS), ["zh-en", "zh-en-batchnorm", str(family_folders["t5"]), str(family_folders["llama"])]
    with serving((*APP, *(f"--model={name}" for name in names))) as server:
        for name in names:
            page, trace = (
                visit(url=server.url, model=name, text="the cat", tour="off", code="on"),
                transformer.load(name).run("the cat"),
            )
            for step in trace.steps.values():
                if step.operation.kind in unseen:
                    unseen.remove(step.operation.kind)
                    page.get_by_label("step", exact=True).select_option(step.name)
                    wait_for_step(page, step.name)
                    page.wait_for_url(f"**step={step.name}&**")
                    cell = page.evaluate("new URLSearchParams(location.search).get('cell')").split(",")
                    expected = float(step.value[tuple(map(int, cell))])
                    assert shown_value(page) == pytest.approx(expected, abs=1e-3), step.name
    assert unseen == {"token_loss", "average"}  # of the backward pass


def test_click_a_cell_follow_an_operand_and_come_back(visit, trace):
    page = visit(step=SCORES, head=1)
    click_cell(page, 2, 4)
    assert shown_value(page) == pytest.approx(trace[SCORES][0, 1, 2, 4].item(), abs=1e-3)
    press(page, "Show every term")
    keys = [number(each) for each in page.locator(".operand.k").all_inner_texts()]
    assert keys == pytest.approx(trace["encoder.0.self_attention.k"][0, 1, 4].tolist(), abs=1e-3)
    click(page, ".operand.k")
    assert (step_of(page), shown_value(page)) == ("encoder.0.self_attention.k", keys[0])
    click(page, ".operand.k")
    expect(page.locator(".stage h3")).to_contain_text("trail ends here")
    click(page, '[data-id="back"]')
    click(page, '[data-id="back"]')
    expect(page.locator(".line b").first).to_have_text("A[一, 猫]")
    click(page, '[data-id="notation"]')
    expect(page.locator(".formula")).to_have_text("A = Kᵀ Q")
    expect(page.locator(".line b").first).to_have_text("A[猫, 一]")


def test_hovering_lights_the_row_and_column_without_the_server(new_tab, server):
    page, sent = new_tab(), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.on("request", lambda request: request.url.startswith("http") and sent.append(request))
    page.goto(f"{server.url}/?step={SCORES}")
    settle(page)
    before = len(sent)
    point_at_cell(page, 5, 3)
    row, column = (page.locator(f'svg[data-name$=".{name}"] .lit') for name in "qk")
    assert float(row.get_attribute("y")) / float(row.get_attribute("height")) == pytest.approx(5)
    assert float(column.get_attribute("x")) / float(column.get_attribute("width")) == pytest.approx(3)
    assert len(sent) == before > 0


def test_ten_fast_presses_the_diagram_and_play(visit, trace):
    page = visit(tour="off")
    for _ in range(10):
        page.keyboard.press("ArrowRight")
    settle(page)
    assert step_of(page) == list(trace)[10]
    click(page, ".box.cross_attention")
    page.get_by_label("layer", exact=True).select_option("Layer 2")
    wait_for_step(page, "decoder.2.cross_attention.q")
    expect(page.locator(".box[aria-current]")).to_have_text("Cross-attention")
    page.locator('[data-id="play"]').click()
    page.wait_for_function("Number(document.querySelector('.count').textContent.split('/')[0]) > 172")


def test_the_arrow_keys_step_after_typing_and_choosing_but_not_while_composing(visit):
    page = visit(step="encoder.0.self_attention.q")
    type_sentence(page, "我们是朋友")
    page.keyboard.press("ArrowRight")
    page.get_by_label("head", exact=True).select_option("Head 1")
    page.get_by_label("head", exact=True).press("ArrowRight")
    settle(page)
    assert (step_of(page), "head=1" in page.url) == ("encoder.0.self_attention.v", True)
    box = page.locator('[data-id="text"]')
    box.focus()
    for key in ("Enter", "ArrowRight"):
        box.dispatch_event("keydown", {"key": key, "isComposing": True})
    expect(box).to_be_focused()
    press(page, "Examples")
    page.keyboard.press("ArrowRight")
    settle(page)
    assert step_of(page) == "encoder.0.self_attention.v"


def test_a_cell_can_be_picked_from_the_keyboard(visit, trace):
    page = visit(step=SCORES, cell="0,0,1,1")
    page.locator("svg.result .surface").focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    settle(page)
    assert (step_of(page), shown_value(page)) == (SCORES, pytest.approx(trace[SCORES][0, 0, 2, 3].item(), abs=1e-3))


def test_pocket_is_all_digits_and_never_a_translation(visit):
    page = visit(model="pocket", tour="off", code="on")
    expect(page.locator(".output b")).to_have_text("Untrained: no translation")
    for step in (
        "encoder.0.self_attention.q",
        "encoder.0.feed_forward.output",
        "decoder.0.self_attention.masked",
        "logits",
    ):
        page.get_by_label("step", exact=True).select_option(step)
        wait_for_step(page, step)
        assert page.locator(".panels .digits").count() == page.locator(".panels figure").count()
        expect(page.locator("svg.result")).to_be_in_viewport(ratio=0.99)


@pytest.mark.slow
def test_a_link_restores_the_view_on_a_fresh_server(visit):
    page = visit(lang="zh", model="zh-en-batchnorm", step="decoder.1.cross_attention.weights", head=2)
    type_sentence(page, "A & B? <b>猫</b> #1")
    click_cell(page, 1, 3)
    with serving((sys.executable, "-m", "streamlit", "run", "app.py"), "--server.port") as fresh:
        expect(visit("/positions", fresh.url, part="order").locator("h2")).to_contain_text("change places")
        again = visit("/" + page.url.split("/", 3)[3], fresh.url)
        for part in (".stage", ".output"):
            assert again.locator(part).first.inner_text() == page.locator(part).first.inner_text()


def test_a_wrong_link_gives_the_nearest_view_and_a_note(visit):
    page = visit(step="encoder.9.self_attention.scores", head=77, cell="0,1,99,x", model="/etc", lang="xx")
    assert step_of(page) == "encoder.2.self_attention.scores"
    for name in ("step", "head", "cell", "model", "lang"):
        expect(page.locator(".notice", has_text=f"The link's {name}")).to_be_visible()
