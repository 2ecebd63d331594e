import pytest

from transformer import InputError
from transformer.training.corpus import Pair, hold_out, in_one_order, read_corpora, read_pairs

PAIRS = [("Well, good.", "Eh bien, bon."), ('"Go," I said.', "Va ; dis-je."), ("Two owls.", "两只猫头鹰。")]
TSV = "".join(f"{first}\t{second}\n" for first, second in PAIRS)
CSV = '"Well, good.","Eh bien, bon."\n"""Go,"" I said.",Va ; dis-je.\nTwo owls.,两只猫头鹰。\n'

SAME_PAIRS = {
    "tsv": TSV,
    "csv": CSV,
    "semicolons": 'Well, good.;Eh bien, bon.\n"""Go,"" I said.";"Va ; dis-je."\nTwo owls.;两只猫头鹰。\n',
    "excel": "\ufeff" + CSV.replace("\n", "\r\n"),
    "header": "English,Français\n" + CSV,
    "title and header": "My pairs,\n,\nSOURCE,TARGET\n" + CSV,
    "empty rows": "\n" + TSV.replace("\n", "\n\t\n\n"),
    "credit column": TSV.replace("\n", "\tby a friend\n"),
    "numbered": "".join(f"{number}\t{line}\n" for number, line in enumerate(TSV.splitlines())),
    "ids and notes": "id,英文,中文,备注\n" + "".join(f"a{n},{line},x\n" for n, line in enumerate(CSV.splitlines())),
    "notes first": "note,English,French\n" + "".join(f"{'ok' * n},{line}\n" for n, line in enumerate(CSV.splitlines())),
    "ids, no header": "".join(f"s-{n}\teng\t{line}\n" for n, line in enumerate(TSV.splitlines())),
    "header without languages": "question,answer\n" + CSV,
    "old Mac line ends": TSV.replace("\n", "\r"),
    "doubled returns": TSV.replace("\n", "\r\r\n"),
    "a quoted return": CSV.replace("Well, good", "Well,\rgood"),
    "a bar": TSV.replace("\t", "|"),
    "three bars": TSV.replace("\t", " ||| "),
    "quoted cells between tabs": CSV.replace('",', '"\t').replace("s.,", "s.\t"),
    "markdown": "| en | fr |\n|:--|---|\n" + "".join(f"| {first} | {second} |\n" for first, second in PAIRS),
    "stray spaces": TSV.replace("\t", " \t  "),
}


@pytest.mark.parametrize("text", SAME_PAIRS.values(), ids=SAME_PAIRS)
def test_files_as_people_save_them(text, tmp_path):
    (tmp_path / "pairs").write_bytes(text.encode())
    assert [pair[:2] for pair in read_pairs(tmp_path / "pairs").pairs] == PAIRS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no sentence pairs"),
        (b"one column\nonly\n", "no sentence pairs"),
        (b"a\tb\nc\t\nd\te\n", 'line 2: "c" has no translation'),
        (b"a,b\nc,d\nwell, e,f\n", "line 3: 3 cells"),
        (b'a,b\n"c,d\ne,f\n', "line 2: a double quote"),
        (b"Good\rday.\tBonjour.\nYes.\tOui.\n", "line 1: a carriage return"),
        (b"Yes.,Oui.\r\nGood day.,Bon\rjour.\r\n", "line 2: a carriage return"),
        (b'{"en": "Yes.", "fr": "Oui."}\n{"en": "No.", "fr": "Non."}\n', "JSON Lines"),
        (b'[\n  ["Yes.", "Oui."],\n  ["No.", "Non."]\n]', "JSON"),
        (b"English,French\n", "no sentence pairs"),
        (b"English,French,German\nYes.,Oui.,Ja.\n", "1 = English, 2 = French, 3 = German.*--columns"),
        (b"mine,yours\nYes.,Oui.\nNo.,Non.\n", 'line 1: is this a header.*--columns "mine,yours"'),
        ("a\tb\nc\t我们\n".encode("gbk"), "line 2: this is not UTF-8"),
        ("a\tb\n".encode("utf-16"), "line 1: this is not UTF-8"),
    ],
)
def test_bad_files_name_the_line_and_the_cause(content, cause, tmp_path):
    (tmp_path / "pairs").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_pairs(tmp_path / "pairs")


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("English,French,German\nYes.,Oui.,Ja.\n", ("german", "English"), [("Ja.", "Yes.")]),
        ("English,French,German\nYes.,Oui.,Ja.\n", ("2", "3"), [("Oui.", "Ja.")]),
        ("mine,yours\nYes.,Oui.\n", ("mine", "yours"), [("Yes.", "Oui.")]),
        ("Hello,Bonjour\nYes.,Oui.\n", ("1", "2"), [("Hello", "Bonjour"), ("Yes.", "Oui.")]),
        ("mine,yours\nYes.,是的。\n", (), [("Yes.", "是的。")]),
        ("Hello,你好\nYes.,是的。\n", (), [("Hello", "你好"), ("Yes.", "是的。")]),
        ("cat,chat\ndog,chien\n", (), [("cat", "chat"), ("dog", "chien")]),
    ],
)
def test_headers_and_chosen_columns(text, columns, expected, tmp_path):
    (tmp_path / "pairs").write_text(text, encoding="utf-8")
    assert [pair[:2] for pair in read_pairs(tmp_path / "pairs", columns).pairs] == expected
    for wrong in (("1", "9"), ("0", "1"), ("1", "1"), ("Latin", "Greek")):
        with pytest.raises(InputError, match="no two columns"):
            read_pairs(tmp_path / "pairs", wrong)


@pytest.mark.parametrize("separator", ["|", " ||| ", "\t", ";"])
def test_commas_in_every_line_do_not_separate(separator, tmp_path):
    pairs = [("Well, yes.", "Eh bien, oui."), ("No, never.", "Non, jamais.")]
    (tmp_path / "pairs").write_text("\n".join(map(separator.join, pairs)), encoding="utf-8")
    assert [pair[:2] for pair in read_pairs(tmp_path / "pairs").pairs] == pairs


def read(folder, files):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return list(read_corpora([folder / name for name in files]))


@pytest.mark.parametrize(
    "names",
    ["train.en train.zh", "en.txt zh.txt", "a_EN.txt a_zh-CN.txt", "a.en-zh.en a.en-zh.zh", "a.src a.tgt", "a.sw a.yo"],
)
def test_one_file_for_each_language(names, tmp_path):
    texts = ['\ufeffWell, yes.\r\n\r\n"Go,"\rI said.\r\n\r\n', "好, 是的。\n\n走,\u2028我说。"]
    (corpus,) = read(tmp_path, dict(zip(names.split(), texts, strict=True)))
    assert [pair[:3] for pair in corpus.pairs] == [("Well, yes.", "好, 是的。", 1), ('"Go," I said.', "走, 我说。", 3)]


def test_a_file_of_pairs_may_have_a_language_in_its_name(tmp_path):
    corpora = read(
        tmp_path, {"cmn.txt": TSV, "en-zh.txt": CSV, "pairs.en-zh": CSV, "pairs.zh.csv": "A title\n" * 4 + CSV}
    )
    assert [[pair[:2] for pair in corpus.pairs] for corpus in corpora] == [PAIRS] * 4


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"train.en": "Well, yes.\nNo, never.\n"}, "train.en holds one language"),
        ({"train.en": "Yes.\n", "dev.zh": "是。\n"}, "train.en holds one language"),
        ({"a.en": "Yes.\nNo.\n", "a.zh": "是。\n"}, "a.en has 2 lines, but .*a.zh has 1"),
        ({"a.en": "Yes.\n\nNo.\n", "a.zh": "是。\n好。\n不。\n"}, 'line 2: "好。" has no translation'),
        ({"a.en": "", "a.zh": ""}, "no sentence pairs"),
        ({"mine.txt": "Well, yes.\nGo.\nNo, never.\n"}, "line 2: .*holds one language"),
        ({"mine.txt": "Go.\nStay.\nWell, yes.\n"}, "one file for each language"),
    ],
)
def test_files_that_do_not_pair_up_name_the_cause(files, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, files)


@pytest.mark.parametrize(
    "files",
    [
        {"a": "English,French\nYes.,Oui.\n", "b": "法语,en\nOui.,Yes.\n", "c.fr": "Oui.", "c.en": "Yes."},
        {"a": "Yes.,Oui.\n", "b": "question,answer\nYes.,Oui.\n", "c": "Answer,Question\nOui.,Yes.\n"},
        {"a": "source,target\nYes.,是。\n", "b": "source,target\n是。,Yes.\n", "c": "是。,Yes.\n"},
    ],
)
def test_files_are_brought_into_one_order(files, tmp_path):
    assert [corpus.pairs[0].first for corpus in in_one_order(read(tmp_path, files))] == ["Yes."] * 3


def test_held_out_sentences_are_not_trained_on():
    pairs = [Pair(f"a{line // 2 if line < 80 else line}", f"b{line}", line, None) for line in range(100)]
    kept, held = hold_out(pairs, seed=0)
    assert (len(held), sorted(kept + held)) == (5, sorted(pairs))
    assert not {pair.first for pair in kept} & {pair.first for pair in held}
