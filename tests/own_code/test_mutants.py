"""`check` on Transformers in six styles: each as it should be, and with one bug put in."""

import linecache

import pytest

import transformer
from tests.own_code.styles import BuiltIn, Einsum, Folded, Gpt, Paper, Vision, example

# The style, the bug, the first fault and where it is, and the faults that truly follow from it.
FAULTS = [
    (Paper, "dropped fill", "sees_future", "attentions.1", {"reads_padding"}),
    (Paper, "mask multiplied", "sees_future", "attentions.1", {"reads_padding"}),
    (Paper, "one ahead", "sees_future", "attentions.1", set()),
    (Paper, "norm along tokens", "sees_future", "norms.1", {"reads_padding"}),
    (Paper, "hides queries", "reads_padding", "attentions.0", set()),
    (Paper, "no memory mask", "reads_padding", "attentions.2", set()),
    (Paper, "norm along batch", "mixes_batch", "norms.0", {"reads_padding"}),
    (Paper, "positions along batch", "ignores_order", "words", set()),
    (Paper, "bare split", "scrambles_heads", "attentions.0", {"sees_future", "reads_padding"}),
    (Paper, "bare join", "scrambles_heads", "attentions.0", {"sees_future", "reads_padding"}),
    (Paper, "over queries", "wrong_softmax_axis", "attentions.0", {"sees_future", "reads_padding"}),
    (Paper, "over heads", "wrong_softmax_axis", "attentions.0", {"sees_future", "reads_padding"}),
    (Paper, "inverted", "not_finite", "attentions.0", set()),
    (Paper, "plain list", "unregistered_parameters", "attentions", set()),
    (Gpt, "no causal mask", "sees_future", "blocks.0", {"reads_padding"}),
    (Gpt, "fill of -20", "sees_future", "blocks.0", {"reads_padding"}),
    (Gpt, "bare join", "scrambles_heads", "blocks.0", {"sees_future", "reads_padding"}),
    (Gpt, "no positions", "ignores_order", "words", set()),
    (Gpt, "layer made in forward", "unregistered_parameters", "", set()),
    (Folded, "bare split", "scrambles_heads", "", {"reads_padding"}),
    (Folded, "lengths in wrong order", "reads_padding", "", set()),
    (Folded, "mean over padding", "reads_padding", "", set()),
    (Folded, "no positions", "ignores_order", "words", set()),
    (Folded, "over queries", "wrong_softmax_axis", "", {"reads_padding"}),
    (Einsum, "positions along batch", "ignores_order", "words", set()),
    (Einsum, "0 × ∞", "not_finite", "", set()),
    (BuiltIn, "no batch_first", "mixes_batch", "core.encoder.layers.0.self_attn", set()),
    (BuiltIn, "no causal mask", "sees_future", "core.decoder.layers.0.self_attn", {"reads_padding"}),
    (BuiltIn, "no memory mask", "reads_padding", "core.decoder.layers.0.multihead_attn", set()),
    (Vision, "bare join", "scrambles_heads", "", set()),
    (Vision, "over batch", "wrong_softmax_axis", "heads.0", {"mixes_batch"}),
]

NOTES = [
    (Paper, "no scale", "unusual_scale", "not divided by any constant"),
    (Paper, "times root", "unusual_scale", "multiplied by √4 = 2"),
    (Vision, "scale by d", "unusual_scale", "divided by 4, the width of a head"),
    (Paper, "sample variance", "sample_variance", "sum of 16 squares by 15"),
    (Gpt, "one block", "shared_layers", "applied 2 times"),
    (Gpt, "dropout on", "dropout_in_eval", "probability 0.2"),
    (Gpt, "mask in training", "mask_only_in_training", "moved output"),
]

reports = {}


def report_on(style, bug=None):
    if (style, bug) not in reports:
        module, inputs, options = example(style, bug, seed=len(bug or ""))
        reports[style, bug] = transformer.check(module, *inputs, **options, language="en")
    return reports[style, bug]


def assert_can_be_shown(finding):
    table = finding.table
    assert [len(row) for row in table.values] == [len(table.columns)] * len(table.rows)
    assert table.wrong
    assert all(row < len(table.rows) and column < len(table.columns) for row, column in table.wrong)
    for words in (table.caption, table.row_axis, table.column_axis, finding):
        assert words.text("en") != words.text("zh")


@pytest.mark.parametrize("style", [Paper, Gpt, Folded, Einsum, BuiltIn, Vision])
def test_a_sound_model_has_no_findings(style):
    report = report_on(style)
    assert (report.faults, report.notes) == ([], [])
    cannot = {Folded: ["sees_future", "sample_variance"]}
    cannot[Vision] = ["sees_future", "reads_padding", "ignores_order", "sample_variance"]
    assert [each.kind for each in report.skipped] == cannot.get(style, [])


def test_a_finite_fill_that_scores_cannot_outgrow_is_sound():
    assert report_on(Gpt, "fill of -1e4").faults == []


@pytest.mark.parametrize(("style", "bug", "kind", "where", "following"), FAULTS)
def test_a_fault_is_named_and_placed(style, bug, kind, where, following):
    report = report_on(style, bug)
    assert [(fault.kind, fault.where) for fault in report.faults[:1]] == [(kind, where)]
    assert {fault.kind for fault in report.faults} <= {kind, *following}
    assert "skip_failed" not in [each.reason.key for each in report.skipped]
    for fault in report.faults:
        assert_can_be_shown(fault)


@pytest.mark.parametrize(("style", "bug", "kind", "words"), NOTES)
def test_what_may_be_meant_is_a_note(style, bug, kind, words):
    report = report_on(style, bug)
    assert (report.faults, [note.kind for note in report.notes]) == ([], [kind])
    assert words in str(report)
    assert_can_be_shown(report.notes[0])


@pytest.mark.parametrize(
    ("style", "bug", "code", "words"),
    [
        (Paper, "bare split", "# the bare split", "pieces of only 2 of the tokens"),
        (Paper, "bare join", "# the join", "4 different queries"),
        (Paper, "dropped fill", "softmax", "is never used"),
        (Paper, "mask multiplied", "softmax", "multiplied in"),
        (Paper, "inverted", "softmax", "In sentence 0, every key is hidden from query 0"),
        (Paper, "inverted, finite", "softmax", "The mask is inverted"),
        (Paper, "hides queries", "softmax", "has a mask, but"),
        (Gpt, "fill of -20", "softmax", "set to -20"),
        (Gpt, "no causal mask", "scaled_dot_product_attention", "hides no score"),
        (Folded, "mean over padding", "# the pooling", "Look at pooling"),
        (Einsum, "0 × ∞", "+ mask", "comes from mul"),
        (BuiltIn, "no batch_first", "self.core.encoder(x)", "sees 7 sentences of 3 tokens"),
    ],
)
def test_the_line_and_the_particular_mistake_are_given(style, bug, code, words):
    fault = report_on(style, bug).faults[0]
    assert code in linecache.getline(fault.file, fault.line)
    assert words in str(fault)


def test_a_parameter_that_is_left_out_is_noted():
    (note,) = report_on(Gpt, "no positions").notes
    assert (note.kind, note.table.rows) == ("unused_parameters", ["positions"])
