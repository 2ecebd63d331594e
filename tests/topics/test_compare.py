"""Two translators on many sentences."""

import csv
import functools
import io
import operator
import random

import numpy as np
import pytest
import torch
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest, estimate_ci

import transformer
from transformer import InputError
from transformer.topics.compare import charts, comparison, norms_math, scores_math, sentences, translations_math
from transformer.topics.compare.scores_math import Row
from transformer.training.scoring import resampled_bleu
from transformer.ui import spreadsheet

PAIRS = [("Hello, Tom.", "你好，汤姆。"), ("他喜欢看书。", "He likes reading."), ("I see.", "我明白了。")]
ALONE = [("Hello, Tom.", ""), ("Yes, I see; thanks.", ""), ("Well, 1,000 came.", "")]
TEXTS = ["我有一只猫。", "Good morning!", "他每天早上坐公交车去学校。", "We are friends."]


@pytest.fixture(scope="module")
def twins(model):
    return [model, transformer.load("zh-en-batchnorm")]


@pytest.fixture(scope="module")
def found(twins):
    return comparison.compare(twins, sentences.read("\n".join(TEXTS)))


def written(template, rows, above=""):
    return above + "\n".join(template.format(*row, number) for number, row in enumerate(rows, 1))


@pytest.mark.parametrize(
    ("rows", "template", "above"),
    [
        (PAIRS, "{0}\t{1}", ""),
        (PAIRS, "{0} ｜ {1}\r\n", "My sentences\n\n"),
        (PAIRS, '"{0}","{1}"', ""),
        (PAIRS, "{2};{1};{0}", "id;Reference;Sentence\n"),
        (PAIRS, "| {0} | {1} |", "```\n| 句子 | 参考译文 |\n|---|---|\n"),
        (ALONE, " {0} \n", ""),
        (ALONE, '"{0}"', "My sentences\n\nSentence\n"),
        (ALONE, "{2}\t{0}", ""),
        (ALONE, '{2},"{0}",checked', "id,text,remarks\n"),
        (ALONE, '"{0}",', "sentence,reference\n"),
        ([("Hello, Tom.", "")], "{0}", ""),
        ([("我会说中文", ""), ("你好", "")], "{0}", ""),
    ],
)
def test_text_is_read_as_people_write_it(rows, template, above):
    pasted = sentences.read(written(template, rows, above))
    assert ([each[1:] for each in pasted.sentences], pasted.problems) == (rows, {})


def test_only_some_lines_need_a_reference():
    assert [each.reference for each in sentences.read("Hi.\nBye. | 再见。\nYes.").sentences] == ["", "再见。", ""]
    assert [each.reference for each in sentences.read("Hi.|嗨。\nBye.\nYes.|是。").sentences] == ["嗨。", "", "是。"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "no_sentences"),
        ("sentence,reference", "no_sentences"),
        ("Hi.\n" * 501, "too_many_sentences"),
        ("a" * 1_000_000, "too_much_text"),
        ("en\tzh\tfr\nHi.\t嗨。\tSalut.\nYes.\t是。\tOui.", "pasted_which_columns"),
        ('en,zh\n"Hi.,嗨。\nYes.,是。', "pasted_bad_quotes"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_gets_a_message_for_this_page(text, cause):
    with pytest.raises(InputError) as caught:
        sentences.read(text)
    assert caught.value.cause == cause
    assert "--" not in caught.value.message("zh") + caught.value.message("en")


def test_any_text_gives_sentences_or_a_message():
    pieces = ["\n", "\n", "\t", "|", ",", ";", '"', " ", "1", "-", "Hi", "你好", "text", "en", "zh", "id", "\r"]
    for seed in range(1500):
        draw = random.Random(seed)
        try:
            pasted = sentences.read("".join(draw.choices(pieces, k=draw.randint(1, 14))))
            assert pasted.sentences or pasted.problems
        except InputError as error:
            assert error.cause.startswith("pasted_") or error.cause == "no_sentences"


def test_batches_give_what_single_runs_give(twins, found):
    assert [row.outputs for row in found.rows] == [tuple(each.translate(text) for each in twins) for text in TEXTS]


def test_work_stops_at_its_progress_and_goes_on_from_there(twins, found, monkeypatch):
    monkeypatch.setattr(translations_math, "BATCH_SENTENCES", 2)
    pasted, once = sentences.read("\n".join(TEXTS)), functools.cache(operator.call)

    def leave_halfway(done):
        if done >= 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        comparison.compare(twins, pasted, once, leave_halfway)
    assert once.cache_info().misses == 2
    assert comparison.compare(twins, pasted, once).rows == found.rows
    assert once.cache_info().misses == 4


def test_a_bad_line_loses_no_other(twins):
    text = f"我有一只猫。,I have a cat.\n{'猫' * 200},Cats.\n你好。,Hi, Tom.\n,Nothing.\n我有一只猫。,I own a cat."
    found = comparison.compare(twins, sentences.read(text))
    assert [row.line for row in found.rows] == [1, 5]
    causes = {line: error.cause for line, error in found.problems.items()}
    assert causes == {2: "long_sentence", 3: "unclear_split", 4: "empty_text"}
    assert comparison.remarks(found, "en")[0].startswith("Line 2 is left out. It makes 20")


def test_a_model_that_does_not_translate_is_named(model):
    with pytest.raises(InputError, match="pocket-llama cannot translate"):
        comparison.compare([model, transformer.load("pocket-llama")], sentences.read("Hi."))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("I forgot the key here.", "I forgot my keys here!", [("the key", "my keys"), (".", "!")]),
        ("我有猫。", "我有一只猫。", [("", "一只")]),
        ("Hi.", "Hi.", []),
    ],
)
def test_differences(first, second, expected):
    assert translations_math.differences(first, second) == expected


def spoiled(references, share, seed):
    draw = random.Random(seed)
    return [" ".join("x" if draw.random() < share else word for word in each.split()) for each in references]


def verdict_on(first, second, references):
    rows = [Row(0, "", *each) for each in zip(references, zip(first, second, strict=True), strict=True)]
    return scores_math.results(rows, "as_typed")[0]


ENGLISH = [each.reference for each in sentences.read(sentences.EXAMPLE).sentences[:24]]


@pytest.mark.parametrize(("shares", "verdict"), [((0.1, 0.4), "first"), ((0.4, 0.1), "second"), ((0.2, 0.2), "chance")])
def test_the_bootstrap_agrees_with_sacrebleus(shares, verdict):
    systems = [spoiled(ENGLISH, share, seed) for seed, share in enumerate(shares)]
    theirs = PairedTest(list(zip("AB", systems, strict=True)), {"BLEU": BLEU()}, [ENGLISH], "bs")()[1]["BLEU"]
    result = verdict_on(*systems, ENGLISH)
    for outputs, ours, expected in zip(systems, result.scores, theirs, strict=True):
        assert ours.bleu == pytest.approx(expected.score)
        assert estimate_ci(resampled_bleu(outputs, ENGLISH, "as_typed")) == pytest.approx(
            (expected.mean, expected.ci), 1e-4
        )
    assert (result.verdict, theirs[1].p_value < 0.05) == (verdict, verdict != "chance")


def test_the_bootstrap_is_paired_and_claims_nothing_without_evidence():
    outputs = spoiled(ENGLISH, 0.2, 0)
    nearly = verdict_on(outputs, [ENGLISH[0] + " x", *outputs[1:]], ENGLISH)
    assert nearly.verdict == "chance"
    assert (
        np.ptp(nearly.interval) < np.ptp(np.percentile(resampled_bleu(outputs, ENGLISH, "as_typed"), [2.5, 97.5])) / 2
    )
    assert verdict_on(outputs, outputs, ENGLISH).verdict == "same"
    assert verdict_on(ENGLISH[:3], ["x"] * 3, ENGLISH[:3]).verdict == "too_few"


def test_each_direction_is_scored_alone():
    rows = [
        Row(1, "我有一只猫。", "I have a big cat.", ("I have a big dog.", "")),
        Row(2, "We are friends.", "我們是好朋友。", ("我们是朋友。", "")),
        Row(3, "Hi.", "", ("嗨。", "")),
    ]
    english, chinese = scores_math.results(rows, "simplified")
    assert (english.direction, chinese.direction, chinese.sentences) == ("from_chinese", "into_chinese", 1)
    assert english.scores[0].bleu == BLEU().corpus_score(["I have a big dog."], [["I have a big cat."]]).score
    assert chinese.scores[0][:2] == tuple(
        metric.corpus_score(["我们是朋友。"], [["我们是好朋友。"]]).score for metric in (BLEU(tokenize="zh"), CHRF())
    )


def test_text_stays_text_on_screen_and_in_a_spreadsheet():
    misread = ["=1+1", "-5, <b>x</b>", "@a", "'=kept", "007", "1/2", "1E5", "5月1日"]
    plain = ['*a* "b"', "3 cats", "'tis true", "我有一只猫。"]
    typed = misread + plain
    rows = [Row(1, text, text, (text, "+")) for text in typed]
    table = comparison.sentence_table(rows, ["A", "B"], "as_typed", "en")
    saved = list(csv.reader(io.StringIO(spreadsheet.as_csv(table).decode().removeprefix("\ufeff"))))
    assert spreadsheet.as_csv(table).startswith(b"\xef\xbb\xbf"), "Excel needs this mark"
    assert [row[1] for row in saved[1:]] == [f"'{text}" for text in misread] + plain
    assert not [cell for cell in table.to_numpy().flat if str(cell).startswith(tuple("=+-@"))]
    shown = spreadsheet.on_screen(table).to_string(delimiter="\t").splitlines()[1:]
    assert [line.split("\t")[2] for line in shown] == typed
    assert charts.movement(["<b>x"], [{1: 0.0}], "en").data[0].name == "&lt;b&gt;x"


def test_movement_is_that_of_recorded_runs(twins, found):
    layer, batch = (norms_math.movement(*each) for each in zip(twins, found.samples, strict=True))
    assert list(layer) == [4, 2, 1]
    assert max(layer.values()) < 1e-4
    distances = [
        (twins[1].run_batch([text], training=True)["probabilities"] - twins[1].run(text)["probabilities"])
        .abs()[0]
        .sum(-1)
        / 2
        for text in TEXTS
    ]
    assert batch[1] == pytest.approx(torch.cat(distances).mean().item(), abs=1e-4)
    assert batch[1] > batch[4] > 0.01


def test_statistics_are_of_real_tokens(twins, found):
    for model, sample, axis in zip(twins, found.samples, (1, 0), strict=True):
        trace = model.run_batch(TEXTS, training=True)
        x = trace["decoder.1.feed_forward.residual"]
        real = torch.cat([x[row, : len(each.target)] for row, each in enumerate(trace.transcripts)]).numpy()
        table = norms_math.statistics(model, sample).set_index(["norm", "statistic"])
        assert len(table) == 2 * 15
        for statistic, values in (("mean", real.mean(axis)), ("variance", real.var(axis))):
            shown = table.loc[("decoder.1.feed_forward.norm", statistic)].tolist()
            assert shown == pytest.approx(np.percentile(values, [5, 50, 95]), rel=1e-3, abs=1e-4)


def test_models_of_other_shapes_share_the_charts(pocket, family_folders):
    models = [pocket, transformer.load(family_folders["t5"])]
    found = comparison.compare(models, sentences.read("the cat\nthe dog\na cat"))
    tables = [norms_math.statistics(*each) for each in zip(models, found.samples, strict=True)]
    drawn = [[len(line.x) > 0 for line in figure.data] for figure in charts.statistics(found.labels, tables, "zh")]
    assert drawn == [[True, False], [True, False], [False, True]]
