import csv
import io
import random
import textwrap
import zipfile
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests.course.handed_in import CAT, coded, context_of, entry, question
from transformer.catalogue import ENTRIES
from transformer.course.hand_in import collection, marking
from transformer.course.hand_in.collection import collect
from transformer.course.hand_in.files import with_files
from transformer.course.hand_in.lessons import LESSON_OF
from transformer.course.hand_in.marking import ASKERS, Marker
from transformer.course.hand_in.report import IN_ORDER, Report
from transformer.course.path import CHAPTER_OF
from transformer.course.questions.cards import ASKED
from transformer.errors import InputError
from transformer.ui.spreadsheet import as_csv

BOOKS = CAT | {"text": "我妹妹很喜欢看书。"}


def read(text):
    found = collect([("", text)])
    return [student.name for student in found.students], [remark.kind for remark in found.remarks]


def report_on(text, language="en"):
    found, marker = collect([("", text)]), Marker(["zh-en"], language)
    list(marker.ask(found.students, lambda run: nullcontext(context_of(run))))
    return Report(found, marker)


def rows_of(table):
    return list(csv.reader(io.StringIO(as_csv(table).decode("utf-8-sig"), newline="")))


def wrapped(text, width, indent=""):
    return "\n".join(indent + text[at : at + width] for at in range(0, len(text), width))


CHATS = {
    "WhatsApp on an iPhone": lambda name, text: f"\u200e[29/12/2026, 10:02:11] {name}: {text}\r\n",
    "WhatsApp on Android": lambda name, text: f"12/29/26, 10:02\u202fAM - {name}: {text}\n",
    "WeChat": lambda name, text: f"{name}\n2026年12月29日 10:02\n{text}\n\n",
    "QQ": lambda name, text: f"2026-12-29 10:02:11 {name}(12345)\n{text}\n\n",
    "Teams": lambda name, text: f"[10:02 AM] {name}\n\n{text}\n",
    "Markdown": lambda name, text: f"**{name}**: `{text}`\n",
    "a quote in an e-mail": lambda name, text: wrapped(text, 37, "> > ") + "\n",
    "narrow lines": lambda name, text: wrapped(text, 3) + "\n",
    "invisible breaks": lambda name, text: "\u200b".join(textwrap.wrap(text, 9)).replace("K", "K\xad") + "\n",
    "lower case and dashes": lambda name, text: text.lower().replace("-", "–") + "\n",
    "cut into two messages": lambda name, text: f"[10:02] {name}: {text[:50]}\n[10:03] {name}: {text[50:]}\n",
    "all on one line": lambda name, text: f"{text} ",
}


@pytest.mark.parametrize("chat", CHATS)
def test_entries_survive_a_chat(chat):
    assert read("".join(CHATS[chat](name, entry(name)) for name in ("Ann", "李华"))) == (["Ann", "李华"], [])


def test_whatever_is_set_aside_is_listed_at_its_line_and_loses_nobody():
    ann, bo, cy = entry("Ann"), entry("Bo"), entry("Cy")
    lines = [
        f"[10:01] Ann: {ann}",
        "[10:02] Dee: when is lunch?",
        f"[10:03] Cy: {cy[:-30]}",
        f"[10:04] Bo: {bo}",
        f"[10:05] Bo: {bo}",
        f"[10:06] Teacher: 「{ann[:40]}…」 thanks",
        f"[10:07] Eve: {coded(['Eve'], version=2)}",
        f"[10:08] Fay: {coded(['Fay', 'f', 1, 1, 1, [], [['runs', [0, 'abcd', '6']]]])}",
    ]
    found = collect([("", "\n".join(lines)), ("photo.jpg", "\ufffd\ufffdJFIF\nabc"), ("empty.txt", "")])
    assert [student.name for student in found.students] == ["Ann", "Bo"]
    assert sorted((remark.source, remark.line, remark.kind, remark.excerpt) for remark in found.remarks) == [
        ("", 2, "unrelated", "[10:02] Dee: when is lunch?"),
        ("", 3, "damaged", "[10:03] Cy:"),
        ("", 5, "duplicate", "Bo"),
        ("", 6, "quote", "[10:06] Teacher: 「"),
        ("", 7, "newer", "[10:07] Eve:"),
        ("", 8, "damaged", "[10:08] Fay:"),
        ("empty.txt", 1, "no_entry", ""),
        ("photo.jpg", 1, "no_entry", ""),
    ]


def test_damage_never_passes_for_another_answer():
    whole, chance = entry("Ann", {"runs": ["5", "6"], "scaled": ["0.5"]}), random.Random(0)
    answers = collect([("", whole)]).students[0].answers
    for _ in range(500):
        at = chance.randrange(len(whole))
        damaged = whole[:at] + chance.choice(["", "Q", "77", "🙂", "-"]) + whole[at + chance.randrange(3) :]
        found = collect([("", f"{damaged}\n{entry('Bo')}")])
        *others, bo = found.students
        assert bo.name == "Bo"
        assert [(each.name, each.answers) for each in others] == [("Ann", answers)] if others else found.remarks


def test_a_later_entry_counts_and_a_namesake_keeps_a_row():
    earlier, later = entry("Ann", {"runs": ["5"]}), entry(" ＡNN ", {"runs": ["5", "6"]}, made=2)
    found = collect([("", "\n".join([later, earlier, entry("Ann", {"runs": ["1"]}, browser="b")]))])
    assert [(each.name, each.answers["runs"][1].answer) for each in found.students] == [("ANN", "6"), ("Ann (2)", "1")]
    assert [remark.kind for remark in found.remarks] == ["earlier", "same_name"]


def test_parts_are_joined_and_a_lost_one_is_named():
    first, second = entry("Ann", {"runs": ["6"]}, part=(1, 2)), entry("Ann", {"scaled": ["1"]}, part=(2, 2))
    found = collect([("b.txt", second), ("", first)])
    assert (set(found.students[0].answers), found.remarks) == ({"runs", "scaled"}, [])
    assert read(second) == (["Ann"], ["part_missing"])


def test_size_has_limits():
    assert read(coded(["Ann", "a", 1, 1, 1, [{"text": " " * 10**6}], [["runs", [0, "abcd", "6"]]]])) == (
        [],
        ["damaged"],
    )
    names, kinds = read("hello\n\n" * 2000 + entry("Ann"))
    assert (names, len(kinds), kinds[-1]) == (["Ann"], collection.MAX_UNRELATED + 1, "more_unrelated")
    for text in ("x" * (collection.MAX_CHARACTERS + 1), "\n" * (collection.MAX_LINES + 1), "GLASS-1-" * 3001):
        with pytest.raises(InputError, match="too much at once"):
            read(text)


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_files_come_in_any_encoding_and_in_a_zip_up_to_the_limit():
    files = [(name, f"李华 {entry(name)}\r\n".encode(name)) for name in ("gbk", "utf-16", "utf-16-be", "utf-8-sig")]
    archive = zipped({"class/": "", "__MACOSX/._0.txt": "x"} | {f"class/{at}.txt": entry(str(at)) for at in range(295)})
    texts = with_files([], [*files, ("class.ZIP", archive), ("cut.zip", archive[:500])])
    found = collect(texts)
    assert (len(found.students), found.remarks) == (299, [("no_entry", "cut.zip", 1, "")])
    with pytest.raises(InputError, match="more than 300 files"):
        with_files(texts, files[:1])
    with pytest.raises(InputError, match="too much at once"):
        with_files([], [("large.zip", zipped({"a.txt": " " * 2 * 10**7}))])


def test_each_student_is_marked_on_their_own_sentence(model):
    def weights(run):
        return model.config.heads * len(model.run(run["text"]).source_tokens) ** 2

    assert weights(CAT) != weights(BOOKS)
    one_head = str(weights(BOOKS) // model.config.heads)
    entries = [
        entry("=1+1", {"weight_count": [str(weights(CAT))], "masked_weight": ["1/4"]}),
        entry("007", {"weight_count": [one_head, str(weights(BOOKS))]}, run=BOOKS),
        entry("李华", {"weight_count": [one_head, str(weights(CAT))], "masked_moves": ["0,1,2,3,4,5"]}, run=BOOKS),
    ]
    report = report_on("\n".join(entries))
    assert rows_of(report.table()) == [
        ["Name", "Answered", "Right at first", "Count of weights", "Masked weight", "Causal mask"],
        ["'007", "1", "0", "✗ → ✓", "", ""],
        ["'=1+1", "2", "1", "✓", "✗", ""],
        ["李华", "2", "0", "✗", "", "✗"],
    ]
    assert report.mistakes() == {("weight_count", "one_head"): 2, ("masked_moves", "no_mask"): 1}
    assert rows_of(report.answers([1]))[2][:6] == ["'=1+1", "Masked weight", "first", "'1/4", "✗ Wrong", "0"]
    chart = report.chart()
    assert chart.data[0].x == (2, 1)
    assert "Counted only one head" in chart.layout.annotations[0].text
    assert "?stop=masked&" in chart.layout.annotations[1].text


def test_what_cannot_be_asked_again_gets_no_verdict_and_opens_no_model(tmp_path):
    digest = question("runs").digest[:4]
    cases = {
        "a folder": ({"model": str(tmp_path), "text": "x"}, "runs", digest),
        "another sentence": (BOOKS, "runs", digest),
        "no sentence": (CAT | {"text": " "}, "runs", digest),
        "too long": (CAT | {"text": "猫" * 600}, "runs", digest),
        "unknown question": (CAT, "riddle", digest),
        "whole": (CAT, "runs", digest),
    }
    text = "\n".join(
        coded([name, "a", 1, 1, 1, [run], [[asked, [0, of, "6"]]]]) for name, (run, asked, of) in cases.items()
    )
    report = report_on(text, "zh")
    assert report.table().iloc[:, -1].tolist() == ["?", "?", "?", "?", "", "✓"]
    assert [remark.kind for remark in report.remarks] == ["no_model", *["changed"] * 4]
    assert len(report.set_aside()) == 5
    assert all(dict(run)["model"] == "zh-en" for run in Marker(["zh-en"], "en").unasked(report.students))


def test_marking_can_pause_and_asks_each_question_once(monkeypatch):
    found = collect([("", "\n".join([entry("Ann"), entry("Bo"), entry("Cy", run=BOOKS), entry("Dee", run=BOOKS)]))])
    marker, opened = Marker(["zh-en"], "en"), []

    def opening(run):
        opened.append(run)
        return nullcontext(context_of(run))

    work = marker.ask(found.students, opening)
    assert (next(work), next(work)) == (0, 0.5)
    assert [own["runs"][0].verdict for own in Report(found, marker).marks] == ["right", "right", "waiting", "waiting"]
    monkeypatch.setitem(marking.ASKERS, "runs", lambda context: 1 / 0)
    assert (list(marker.ask(found.students, opening)), opened) == ([0], [CAT, BOOKS])
    assert Report(found, marker).table().iloc[:, -1].tolist() == ["✓", "✓", "?", "?"]


def test_every_question_has_a_title_and_a_lesson_in_its_chapter():
    for name in ASKERS:
        assert f"hand_in.about_{name}" in ENTRIES
        assert name in ASKED[CHAPTER_OF[LESSON_OF[name]]]
    assert all(f"hand_in.remark_{kind}" in ENTRIES for kind in IN_ORDER)


def test_a_stored_file_of_format_1_is_still_marked():
    report = report_on((Path(__file__).parent / "hand_in_1.txt").read_text(encoding="utf-8"))
    assert [row[:5] + row[6:7] for row in rows_of(report.answers([0]))[1:]] == [
        ["李华", "Decoder runs", "first", "5", "✗ Left out the end token", CAT["text"]],
        ["李华", "Decoder runs", "last", "共六次", "✓ Right", CAT["text"]],
        ["李华", "Masked weight", "first", "'1/4", "✗ Wrong", "他喜欢看书。"],
        ["李华", "Masked weight", "last", "0", "✓ Right (after looking at the answer)", "他喜欢看书。"],
    ]
