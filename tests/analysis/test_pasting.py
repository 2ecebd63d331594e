"""Numbers as people copy them, printed by the libraries themselves where that is possible."""

import random

import numpy as np
import pandas as pd
import pytest
import torch

from tests.screens import Screen
from transformer import InputError
from transformer.analysis import table
from transformer.analysis.pasting import pasted, read_sheet, read_sheets


def numbers(block):
    return table.numbers(read_sheet(block).cells)


@pytest.mark.parametrize(
    "block",
    [
        r"\begin{bmatrix} 1 & -0.5 \\ 3 & 4 \end{bmatrix}",
        "$$\nW_Q = \\begin{pmatrix}\n  1 & -\\frac{1}{2} \\\\[2pt]\n  3 & 4 \\\\\n\\end{pmatrix}.\n$$",
        r"\[ X = \left[\begin{array}{c|c} 1 & \dfrac{-1}{2} \\ \hline 3 & 4 \end{array}\right] \]",
        r"\begin{equation} X = \begin{bmatrix}1&-\frac12\\3&4\end{bmatrix} \end{equation}",
        r"1 & -1/2 \\ 3 & 4",
        "| a | b |\n|---|--:|\n| 1 | -0.5 |\n| 3 | 4 |",
        "Table 1\n\n| token | f0 | f1 |\n|:-:|---|---|\n| **it** | $1$ | −½ |\n| dog | 3 | 4 |",
        "|    |   0 |    1 |\n|---:|----:|-----:|\n|  0 |   1 | -0.5 |\n|  1 |   3 |    4 |",
        "|   | a | b |\n|---|---|---|\n| 1 | 1 | -0.5 |\n| 2 | 3 | 4 |",
        "| 0 | 1 |\n|---|---|\n| 1 | -0.5 |\n| 3 | 4 |",
        "| 1 | -0.5 |\n|---|---|\n| 3 | 4 |",
        "1 | -0.5\n3 | 4",
        "1 -0.5; 3 4",
        "X = 1, -1/2; 3, 4;",
        "1 -1 / 2;\n3 8/2",
        "１　-0.5；３　４",
        "a\tb\n0\t1\t-0.5\n1\t3\t4",
        "[CLS]\t1\t-0.5\n[SEP]\t3\t4",
        "   a    b\n0  1 -0.5\n1  3  4.0\n\n[2 rows x 2 columns]",
        "torch.Size([2, 2])\nParameter containing:\ntensor([[ 1.0, -0.5],\n\t[ 3.0, 4.0]], requires_grad=True)",
        "[[[1, -0.5], [3, 4]]]",
    ],
)
def test_one_matrix_in_many_forms(block):
    assert numbers(block) == [[1, -0.5], [3, 4]]


@pytest.mark.parametrize("seed", range(20))
def test_whatever_pandas_prints(seed):
    draw = random.Random(seed)
    rows, columns = draw.randint(2, 5), draw.randint(2, 5)
    values = np.random.default_rng(seed).integers(-20, 20, (rows, columns)) / draw.choice([1, 4])
    index = draw.choice([None, list("vwxyz")[:rows], range(10, 10 + rows)])
    frame = pd.DataFrame(values, index, draw.choice([None, [f"feature {each}" for each in range(columns)]]))
    named = frame.rename_axis("token")
    for block in (str(frame), str(frame).strip(), str(named), frame.to_csv(), frame.to_csv(sep="\t")):
        assert numbers(block) == values.tolist(), block
        assert read_sheet(block).row_names == (index if isinstance(index, list) else []), block


@pytest.mark.parametrize(
    ("block", "meant"),
    [
        ("Matrix X\n0 1 0\n1 0 0", [[0, 1, 0], [1, 0, 0]]),
        ("a b\n0 1\n1 0", [[0, 1], [1, 0]]),
        ("0\t1\n1\t0", [[0, 1], [1, 0]]),
        ("\ta\tb\n\t0\t1\n\t1\t0", [[0, 1], [1, 0]]),
        ("   a\n0  5\n1  7", [[5], [7]]),
        ("1,5;2,5\n3,5;4,5", [[1.5, 2.5], [3.5, 4.5]]),
        ("1,2,3;4,5,6", [[1, 2, 3], [4, 5, 6]]),
    ],
)
def test_data_is_not_taken_for_an_index_nor_an_index_for_data(block, meant):
    assert numbers(block) == meant


@pytest.mark.parametrize(
    "printed", [str, lambda x: repr(x.numpy()), lambda x: str(x.numpy()), lambda x: str(x.tolist())]
)
def test_three_axes_are_sheets_and_are_never_flattened(printed):
    x = torch.arange(24.0).view(2, 3, 4) - 5
    assert [table.numbers(sheet.cells) for sheet in read_sheets(printed(x))] == x.tolist()
    pasting = {"to": "norms", "do": "paste_cells", "row": 0, "column": 0}
    shown = Screen("norms", pasting | {"text": printed(x)}, text="")["norms"]
    assert (shown["lengths"], table.numbers(shown["texts"])) == ([3, 3], x.flatten(0, 1).tolist())
    with pytest.raises(InputError, match="three axes"):
        read_sheet(printed(x))
    with pytest.raises(InputError, match="has 4 axes"):
        read_sheets(printed(x[None]))


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (r"\frac{1}{2}\begin{bmatrix}1&2\\3&4\end{bmatrix}", '"1/2" stands beside'),
        (r"\begin{bmatrix}1&2\\3&4\end{bmatrix}^T", "T. stands beside"),
        (r"Q=\begin{bmatrix}1&2\end{bmatrix}, K=\begin{bmatrix}3&4\end{bmatrix}", "2 matrices"),
        (r"\begin{bmatrix}1&\cdots&2\end{bmatrix}", "in place of some numbers"),
        (str(torch.zeros(400, 3)), "in place of some numbers"),
        (str(pd.DataFrame(np.ones((99, 2)))), "in place of some numbers"),
        ("1,4;3,10", "could mark decimals"),
    ],
    ids=range(7),
)
def test_what_could_be_misread_gets_a_message(block, cause):
    with pytest.raises(InputError, match=cause):
        read_sheet(block)


def test_fractions():
    assert table.numbers([["1/2", "−3 / 4", "１／８", "¼", r"\frac{3}{2}", "1.5/3"]]) == [
        [0.5, -0.75, 0.125, 0.25, 1.5, 0.5]
    ]
    causes = [each.cause for each in table.problems([["1/0", "1/1e-9", "1½", "2²", "1/2/3", r"1\frac12"]]).values()]
    assert causes == ["divides_by_zero", "huge_cell", *["text_cell"] * 4]
    assert pasted([["1", "2"]], "1 / 2", 0, 0) == [["1/2", "2"]]


def test_no_block_gives_a_traceback():
    draw = random.Random(0)
    pieces = [*'[]|&;,\t\n\n  01-/=$"a{}', "\\\\", r"\begin{bmatrix}", r"\end{bmatrix}", "---", "  ", "\r", "\0", "2.5"]
    read = 0
    for _ in range(3000):
        try:
            cells = pasted([["1"]], "".join(draw.choices(pieces, k=draw.randint(0, 12))), 0, 0)
        except InputError:
            continue
        assert len({len(row) for row in cells}) == 1
        read += not table.problems(cells)
    assert read
