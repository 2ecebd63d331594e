import pytest

from transformer import InputError
from transformer.training.corpus import Pair, hold_out, read_pairs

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
        ("a\tb\nc\t我们\n".encode("gbk"), "line 2: this is not UTF-8"),
        ("a\tb\n".encode("utf-16"), "line 1: this is not UTF-8"),
    ],
)
def test_bad_files_name_the_line_and_the_cause(content, cause, tmp_path):
    (tmp_path / "pairs").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_pairs(tmp_path / "pairs")


def test_held_out_sentences_are_not_trained_on():
    pairs = [Pair(f"a{line // 2 if line < 80 else line}", f"b{line}", line) for line in range(100)]
    kept, held = hold_out(pairs, seed=0)
    assert (len(held), sorted(kept + held)) == (5, sorted(pairs))
    assert not {pair.first for pair in kept} & {pair.first for pair in held}
