import numpy as np
import pytest

import transformer
from benchmarks.harness import heatmap, settle, table


def test_a_reading_is_clicked_for_its_arithmetic(visit):
    page = visit("/?step=encoder.embedding&cell=0,4,0")
    nearest = page.locator(".reading button").first
    nearest.click()
    settle(page)
    assert page.locator(".line").inner_text().startswith("cos[猫, ")
    assert float(page.locator(".line .value").inner_text()) == pytest.approx(
        float(nearest.locator("small").inner_text()), abs=0.006
    )


def test_the_lens_has_words_in_its_cells_and_its_top_row_is_the_output(visit):
    page = visit("/meaning?part=lens")
    words = page.locator("[data-key=lens] .digits text").all_text_contents()
    assert words[:6] == ["I", "have", "a", "cat", ".", "</s>"]
    assert len(table(page, "[data-key=lens] figure")) == 1 + 2 * 10


def test_a_patch_is_clicked_and_opened(visit):
    page = visit("/meaning?part=patch")
    cells = page.locator("[data-key=patches] .surface").first
    box = cells.bounding_box()
    cells.click(position={"x": box["width"] * 4.5 / 7, "y": box["height"] * 6.5 / 7})
    settle(page)
    page.get_by_text("See this step").click()
    settle(page)
    assert page.locator(".output b").first.inner_text() == "I have a dog."
    page.get_by_role("button", name="Give it back").click()
    settle(page)
    assert page.locator(".output b").first.inner_text() == "I have a cat."


def test_anybodys_attention_opens_from_a_file(new_tab, tmp_path):
    weights = np.random.default_rng(0).random((2, 3, 2, 4), np.float32)
    transformer.show_attention(weights, ["</script>", "猫"], list("abcd")).save_html(tmp_path / "own.html")
    page = new_tab()
    page.goto((tmp_path / "own.html").as_uri())
    page.locator('[data-id="given.1.2"]').click()
    np.testing.assert_allclose(heatmap(page), weights[1, 2], atol=1e-6)
    assert "sum to between" in page.locator(".sums").inner_text()
