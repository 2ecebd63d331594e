import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.harness import heatmap, settle, table, type_sentence
from tests.browser.actions import click, open_page, own_translation, press
from tests.sentences import AWKWARD, TOO_LONG
from transformer.ui.naming import distinct


def test_type_translate_pick_a_head_and_switch_language(visit, model):
    page, text = visit("/attention"), "她每天早上喝咖啡。"
    expect(page.locator(".heat svg")).to_be_in_viewport(ratio=1)
    type_sentence(page, text)
    trace = model.run(text)
    expect(page.locator(".output b").first).to_have_text(trace.output)
    expect(page.locator(".head")).to_have_count(3 * 3 * 5)

    weights = trace["encoder.1.self_attention.weights"][0]
    click(page, '[data-id="encoder.1.-1"]')
    np.testing.assert_allclose(heatmap(page), weights.mean(0), atol=1e-5)
    click(page, '[data-id="encoder.1.3"]')
    np.testing.assert_allclose(heatmap(page), weights[3], atol=1e-5)

    press(page, "简体中文")
    expect(page.locator(".heat svg")).to_contain_text("编码器自注意力 · 第 1 层 · 第 3 头")
    open_page(page, "位置编码", "实验")
    expect(page.locator('[data-id="text"]')).to_have_value(text)
    expect(page.locator("h2")).to_have_text("怎样把位置写成一个向量？")


def test_the_second_of_two_equal_tokens_can_be_picked(visit, model):
    page = visit("/attention", text=AWKWARD["repeated"], kind="encoder", layer=0, head=1)
    click(page, '[data-id="token-3"]')
    row = model.run(AWKWARD["repeated"])["encoder.0.self_attention.weights"][0, 1, 3]
    shown = page.locator('.detail svg[aria-label="Weights"] .digits text').all_text_contents()
    assert [float(each) for each in shown] == pytest.approx(row.tolist(), abs=0.0051)
    type_sentence(page, "猫")
    expect(page.locator('.token[aria-pressed="true"]')).to_have_text("猫")  # a new sentence starts afresh


def test_labels_stay_text(visit, model):
    page = visit("/attention", kind="encoder")
    for text in AWKWARD.values():
        type_sentence(page, text)
        assert page.locator(".heat .column-labels g").all_text_contents() == distinct(model.run(text).source_tokens)


def test_hiding_the_ends_and_a_translation_of_ones_own(visit, model):
    page = visit("/attention", kind="cross", layer=1, head=0)
    own_translation(page, "A cat.")
    click(page, "text=Hide start and end tokens")
    kept = model.run("我有一只猫。", "A cat.")["decoder.1.cross_attention.weights"][0, 0, :-1, :-1]
    np.testing.assert_allclose(heatmap(page), kept, atol=1e-5)
    expect(page.locator(".sums")).to_contain_text(f"between {kept.sum(1).min():.2f} and {kept.sum(1).max():.2f}")


def test_words_and_the_overviews_csv_match_the_picture_in_the_app_and_in_a_file(visit, model, tmp_path):
    text, target = "My giraffes sleep.", "Giraffes sleep."
    trace = model.run(text, target)
    trace.save_html(tmp_path / "saved.html")
    weights = trace["decoder.2.cross_attention.weights"][0].mean(0)
    page = visit("/attention", text=text, target=target)
    for is_saved in (False, True):
        if is_saved:
            page.goto((tmp_path / "saved.html").as_uri())
        for control in ('[data-id="cross.2.-1"]', "text=Hide start and end tokens", "text=Show whole words"):
            page.locator(control).first.click()
        expect(page.locator(".heat svg")).to_contain_text("by words")
        header, *rows = table(page, ".heat figure")
        assert [each.split("] ")[1].lower() for each in header[1:]] == ["my", "giraffes", "sleep", "."]
        assert [row[0].split("] ")[1] for row in rows] == ["→ Giraffes", "→ sleep", "→ ."]
        first_key, next_key, next_query = (int(each[1:].split("]")[0]) for each in (header[2], header[3], rows[1][0]))
        assert min(next_key - first_key, next_query) > 1
        assert float(rows[0][2]) == pytest.approx(
            weights[:next_query, first_key:next_key].sum(1).mean().item(), abs=1e-5
        )

        every_header, *every = table(page, ".overview figure:nth-of-type(3)")
        assert (every_header[2:], len(every)) == (header, 3 * 5 * 3)
        assert [row[:3] for row in every[-3:]] == [["2", "mean", row[0]] for row in rows]
        np.testing.assert_allclose(np.array(every)[-3:, 3:].astype(float), heatmap(page), atol=1e-6)


def test_the_text_knows_what_is_switched_off(visit):
    page = visit("/attention", kind="decoder", layer=0, head=1, off="causal_mask,decoder.0.self_attention.head1")
    expect(page.locator(".opened > p")).to_contain_text("The mask is off")
    expect(page.locator(".detail")).to_contain_text("This head is switched off")


def test_bad_input_is_kept_and_a_long_text_works(visit):
    page = visit("/attention", kind="encoder")
    for text in [*TOO_LONG.values(), "  "]:
        type_sentence(page, text)
        expect(page.locator(".status" if len(text) > 10**5 else ".problem, .notice")).to_contain_text(
            "limit" if text.strip() else "Type a sentence"
        )
        assert page.locator('[data-id="text"]').input_value() == text
    type_sentence(page, "我有一只猫。" * 22)
    assert np.shape(heatmap(page)) == (133, 133)


def test_a_found_head_opens(visit):
    page = visit("/attention")
    best = page.locator('[data-key="found"] .bar').first
    weight = float(best.get_attribute("aria-label").split(": ")[1])
    best.press("Enter")
    settle(page)
    assert heatmap(page)[1][0] == pytest.approx(weight, abs=1e-3)
