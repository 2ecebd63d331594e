"""What is on screen survives the server, the network, Back and the language."""

import time

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import transformer
from benchmarks.harness import serving, settle, type_sentence
from tests.browser.actions import (
    choose,
    click,
    click_cell,
    edit,
    open_page,
    outputs,
    own_translation,
    press,
    shown_value,
    step_of,
)
from transformer.running.switches import without

CAT = "我有一只猫。"
WAITING = "Still waiting for the server"


@pytest.mark.slow
def test_a_restart_loses_nothing(visit):
    with serving() as first:
        tour, norms = (visit(path, first.url) for path in ("/walkthrough", "/norms?lang=zh&table=1,4,2,7;3,10,5,2"))
        for _ in range(3):
            click(tour, '[data-id="next"]')
        edit(norms, 0, 0, "42")
    for _ in range(2):
        tour.locator('[data-id="next"]').dispatch_event("click")
    expect(tour.locator(".status")).to_contain_text(WAITING, timeout=30_000)

    with serving(port=first.port):
        expect(tour.locator(".count")).to_have_text("6 / 24", timeout=120_000)
        expect(tour.locator(".status")).to_be_empty()
        open_page(tour, "Attention maps")
        expect(tour.locator(".heat svg")).to_be_visible()
        norms.wait_for_selector("[data-test-connection-state=CONNECTED]", timeout=120_000)
        edit(norms, 0, 1, "99")
        click_cell(norms, 0, 0, 'svg[data-name="layer.output"]')
        expect(norms.locator(".line").first).to_contain_text("(42 + 99 + 2 + 7) / 4")
        assert norms.title().startswith("BatchNorm 与")


def test_a_cut_network_and_a_lost_request_lose_nothing(new_tab, server):
    page, sockets, lost = new_tab(), [], []

    def relay(socket):
        sockets.append(socket)
        upstream = socket.connect_to_server()
        socket.on_message(lambda message: lost.pop() if lost else upstream.send(message))

    page.route_web_socket("**/_stcore/stream", relay)
    page.goto(f"{server.url}/walkthrough?step=encoder.0.self_attention.q&tour=off")
    settle(page)
    lost.append("the next request")
    page.get_by_label("head", exact=True).select_option("Head 2")
    settle(page)
    assert (lost, "head=2" in page.url) == ([], True)

    sockets[0].close()
    page.get_by_label("layer", exact=True).select_option("Layer 1")
    settle(page)
    assert (step_of(page), len(sockets)) == ("encoder.1.self_attention.q", 2)


def test_the_page_stays_when_a_request_overtakes_a_run_of_the_script(new_tab, server):
    """A busy Streamlit then drops what that run drew in the bar. Here it does so on every Back."""
    page, whole_runs = new_tab(), []

    def relay(socket):
        def receive(data):
            message = ForwardMsg.FromString(data)
            if message.HasField("new_session"):
                whole_runs.append(not message.metadata.run.fragment_ids)
            if not (message.delta.fragment_id and whole_runs[-1] and sum(whole_runs) > 1):
                socket.send(data)

        socket.connect_to_server().on_message(receive)

    page.route_web_socket("**/_stcore/stream", relay)
    page.goto(f"{server.url}/flow")
    page.locator('[data-id="decoder.cross_attention"]').press("Enter")
    settle(page)
    page.go_back()
    settle(page)
    assert sum(whole_runs) == 2
    expect(page.locator('.handle[aria-expanded="true"]')).to_have_count(0)
    expect(page.locator(".flow .holder")).to_be_visible()


def test_a_pasted_megabyte_gets_a_message_and_stays_in_its_box(visit):
    page = visit()
    type_sentence(page, "x" * 1_000_000)
    expect(page.locator(".status")).to_contain_text("limit is 10,000 characters")
    click(page, ".box.logits")
    assert (step_of(page), len(page.locator('[data-id="text"]').input_value())) == ("logits", 1_000_000)


def test_back_forward_and_reload_give_the_same_view(visit):
    page, entries = visit(), "history.length"
    before = page.evaluate(entries)
    for _ in range(9):
        page.locator('[data-id="next"]').click()
    settle(page)
    open_page(page, "Attention maps")
    click(page, '[data-id="decoder.2.3"]')
    page.go_back()
    settle(page)
    assert (step_of(page), page.evaluate(entries)) == ("encoder.1.self_attention.weights", before + 1)
    assert "layer=1&head=0" in page.url
    click_cell(page, 1, 2)
    view = page.locator(".stage").inner_text()
    page.reload()
    settle(page)
    assert page.locator(".stage").inner_text() == view
    page.go_forward()
    page.wait_for_selector('[data-head="decoder.2.3"]')
    open_page(page, "Walkthrough")
    assert page.locator(".stage").inner_text() == view


def test_a_place_that_a_model_lacks_becomes_the_nearest(visit):
    page = visit(step="encoder.embedding", layer=2)
    for name in ("pocket", "zh-en"):
        choose(page, "model", name)
        click(page, ".box.cross_attention")
        assert step_of(page) == "decoder.0.cross_attention.q"
    page.get_by_label("layer", exact=True).select_option("Layer 2")
    for name in ("pocket", "zh-en"):
        choose(page, "model", name)
        assert step_of(page) == "decoder.0.cross_attention.q"


def test_choices_hold_through_a_change_of_language(visit):
    page = visit("/attention")
    choose(page, "model", "pocket")
    choose(page, "find_by", "next")
    press(page, "简体中文")
    type_sentence(page, "我有猫")
    assert [page.locator(f'[data-id="{name}"]').input_value() for name in ("model", "find_by")] == ["pocket", "next"]
    expect(page.locator(".problem")).to_have_count(0)
    assert page.title().startswith("注意力")


def test_an_own_translation_belongs_to_its_sentence(visit, model):
    page = visit("/what_if", switches="positions")
    own_translation(page, "Cat.")
    expect(page.get_by_role("button", name="✓ My own translation")).to_be_visible()
    click(page, '.checklist [value="positions"]')
    expect(page.locator(".output b")).to_have_text(["Cat.", *[model.translate(CAT)] * 2])
    type_sentence(page, "我们是朋友。")
    expect(page.locator(".output b").first).to_have_text(model.translate("我们是朋友。"))
    expect(page.get_by_role("button", name="✓ My own translation")).to_have_count(0)


def test_the_batchnorm_twin_switched_off_equals_its_edited_run(visit):
    twin, off = transformer.load("zh-en-batchnorm"), "decoder.0.self_attention.residual"
    page = visit("/what_if", model=twin.name, switches=off)
    edited = twin.run(CAT, edits=dict(without(twin.switches, [off])))
    expect(page.locator(".output b").last).to_have_text(edited.output or "(an empty output)")


def test_see_this_step_shows_the_run_that_was_on_screen(visit, model, trace):
    page = visit("/what_if", switches="positions", compared="encoder.1.self_attention.head2")
    press(page, "See this step in the walkthrough →", "link")
    step, edited = "encoder.1.self_attention.weights", model.run(CAT, edits=without(model.switches, ["positions"]))
    click_cell(page, 0, 1)
    assert shown_value(page) == pytest.approx(edited[step][0, 2, 0, 1].item(), abs=1e-3)
    open_page(page, "Attention maps")
    expect(page.locator(".badge")).to_contain_text("Switched off: Positions")
    page.go_back()
    press(page, "Switch back on")
    assert shown_value(page) == pytest.approx(trace[step][0, 2, 0, 1].item(), abs=1e-3)
    expect(page.locator(".badge")).to_have_count(0)

    page = visit("/decoding", part="forcing")
    press(page, "See this step in the walkthrough →", "link")
    expect(page.locator("svg.result")).to_contain_text("got")


@pytest.mark.parametrize("as_released", [False, True])
def test_a_link_to_a_weight_opens_at_its_step_with_a_way_back(visit, server, as_released):
    page = visit(step="decoder.2.cross_attention.q", tour="off")
    count = page.locator(".count").inner_text()
    click(page, ".operand.q")
    link = page.url.removeprefix(server.url)
    afresh = visit(link.replace("from=", "unused=") if as_released else link)
    expect(afresh.locator(".box[aria-current]")).to_have_text("Cross-attention")
    expect(afresh.locator(".count")).to_have_text(count)
    assert shown_value(afresh) == shown_value(page)
    click(afresh, '[data-id="back"]')
    assert step_of(afresh) == "decoder.2.cross_attention.q"


def test_the_norms_table_and_its_settings_are_in_the_link(visit, server):
    page = visit("/norms")
    edit(page, 2, 1, "-3.5")
    press(page, "ε, γ, β")
    page.get_by_label("γ", exact=True).press("End")
    page.keyboard.press("Escape")
    settle(page)
    assert "gamma=3" in page.url
    assert outputs(visit(page.url.removeprefix(server.url)), "batch") == outputs(page, "batch")


def test_a_race_stops_with_its_tab(visit, server):
    def seconds_of_work():
        before = sum(server.process.cpu_times()[:2])
        time.sleep(1.5)
        return sum(server.process.cpu_times()[:2]) - before

    page = visit("/norms", race_seed=123, race_batch=64)
    page.get_by_role("button", name="Start the race").click()
    page.locator('[data-key="race-loss"] .point').first.wait_for()
    page.goto("about:blank")
    assert any(seconds_of_work() < 0.15 for _ in range(3))
    page.go_back()
    expect(page.get_by_role("button", name="Stop", exact=True)).to_be_enabled(timeout=30_000)  # it had not finished


def test_the_theme_reaches_the_views_and_survives_a_reload_on_another_page(visit):
    page = visit("/positions")
    colour = "getComputedStyle(document.querySelector('.plot .xtick text')).fill"
    light = page.evaluate(colour)
    page.get_by_test_id("stMainMenu").get_by_role("button").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    page.wait_for_function(f"document.querySelector('.plot .xtick text') && {colour} !== '{light}'")
    page.keyboard.press("Escape")
    ink = "getComputedStyle(document.querySelector('#glass')).color"
    dark = page.evaluate(ink)
    open_page(page, "Walkthrough")
    page.reload()
    settle(page)
    assert page.evaluate(ink) == dark != light
