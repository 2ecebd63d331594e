from benchmarks.harness import settle


def test_a_weight_leads_to_its_gradient_and_that_up_to_the_loss(visit):
    page = visit("/?step=decoder.layers.2.cross_attention.w_q.weight&cell=71,9")
    page.locator('[data-id="onward"]').click()
    settle(page)
    assert "/learning" in page.url
    assert page.locator(".line").nth(1).inner_text().startswith("w − η × g = ")
    steps = []
    while not steps or steps[-1] != "grad.loss":
        page.locator('.line .operand[title^="grad."]').first.click()
        settle(page)
        steps.append(page.locator("[data-step]").get_attribute("data-step"))
        assert len(steps) < 30
    assert {"grad.decoder.2.cross_attention.weights", "grad.logits"} < set(steps)


def test_the_backward_tour_goes_by_the_keys_with_its_result_on_screen(visit):
    page = visit("/learning")
    for _ in range(14):
        page.keyboard.press("ArrowRight")
        settle(page)
        result, arithmetic = (page.locator(each).bounding_box() for each in ("svg.result .surface", ".arithmetic"))
        assert result["y"] + min(result["height"], 100) < arithmetic["y"] < 768
    assert page.locator("[data-step]").get_attribute("data-step") == "grad.embedding.weight"


def test_typing_and_pressing_at_once_teaches_what_was_typed_and_the_link_keeps_it(visit):
    page = visit("/learning?part=teach&rate=0.03")
    page.get_by_label("Right translation").fill("I own a dog.")
    button = page.get_by_role("button", name="One step")
    before = button.bounding_box()
    button.click(click_count=8)
    settle(page)
    assert button.bounding_box() == before
    assert page.get_by_text("8 of at most 30 steps").is_visible()
    other = visit("/attention?" + page.url.split("?")[1])
    assert other.locator(".output b").first.inner_text() == "I own a dog."
    other.get_by_role("button", name="Reset").click()
    settle(other)
    assert other.locator(".output b").first.inner_text() == "I have a cat."


def test_the_replay_plays_and_a_snapshot_opens_in_the_walkthrough(visit, model):
    page = visit("/learning?part=replay")
    page.get_by_role("button", name="Play", exact=True).click()
    page.get_by_text("These are the final weights.").wait_for()
    settle(page)
    page.locator("[data-key=replay-loss] .point").nth(2).click(force=True)
    settle(page)
    page.get_by_text("Open these weights").click()
    settle(page)
    assert page.get_by_text(f"after {model.snapshots[2]:,} steps of training").is_visible()
