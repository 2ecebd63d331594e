"""A typed answer is read whole, or not at all."""

import random

import pytest

from transformer.course.questions.marking import RIGHT, ROUGH, UNREAD, WRONG, Number
from transformer.course.questions.numerals import readings

DIGITS = "零一二三四五六七八九"

MEANT = {
    0.25: ["0.25", ".25", "0,25", "1/4", "25%", "≈ 0.25", "０。２５", "x = 0.25.", "2.5e-1", "¼", "四分之一"],
    -1.34: ["−1.34", "- 1.340", "－1.34", "–1,34", "约-1.34", "负一点三四", "-1.34左右"],
    6: ["6", "6 times", "6次", "六", "六次", "6.0", "3×2=6", "共六次", "一共运行了 6 次。", "It is 6.", "陆"],
    14: ["十四", "一十四", "十四个", "答案是：十四"],
    60: ["六十"],
    102: ["一百零二", "一〇二"],
    120: ["一百二", "一百二十"],
    600: ["六百"],
    4608: ["4 608", "4608个", "四千六百零八", "四六零八"],
    15000: ["1.5万", "一万五", "1万5千", "1万5000", "一点五万"],
    20000: ["两万", "兩萬"],
    60000: ["6万", "6e4"],
    0.89: ["零点八九", "0点89"],
    0.62: ["百分之六十二", "百分之62", "六十二%"],
    -1 / 7: ["负七分之一", "七分之负一", "-1/7", "1/-7"],
    0.0023: ["2.3×10^-3", "2.3 x 10^(-3)", "2.3*10**-3", "2.3×10⁻³", "2.3E-3", "千分之二点三"],
    0.001: ["10^-3", "10⁻³"],
}
NO_ONE_NUMBER = [
    *("", "one", "nan", "inf", "%", "1/0", "1..0", "1 2", "--6", "1e999", "1_0", "6" + " " * 80 + "0"),
    *("6k", "6 thousand", "6 million times", "6π", "2²", "1½", "√6", "6-", "6‰", "1/2/3", "6+1"),
    *("5~6", "5 or 6", "not 6", "≠6", "!=6", ">=6", "不是6", "六次多", "六成", "六倍", "六点半", "五六次", "五六万"),
    *("十十", "六百百", "二十三十", "十二百", "一万万", "万一", "1万25", "零点二十五", "点", "负", "分之一"),
]


@pytest.mark.parametrize("value", MEANT)
def test_numbers_as_people_type_them(value):
    for typed in MEANT[value]:
        assert [float(each) for each in readings(typed)] == pytest.approx([value]), typed
        assert {other for other in MEANT if Number(other).mark(typed) == RIGHT} == {value}, typed


def test_what_is_not_one_number_gets_no_verdict():
    assert [typed for typed in NO_ONE_NUMBER if Number(6).mark(typed) != UNREAD] == []


@pytest.mark.parametrize(
    ("right", "typed", "verdict"),
    [
        *((each, "4,608", RIGHT) for each in (4608, 4.608)),
        *((0.0449, each, RIGHT) for each in ("0.04", "4%", "4e-2", "零点零四", "百分之四")),
        (0.00234, "2.3×10^-3", RIGHT),
        (1.732, "1.7", ROUGH),
        (1.732, "1.8", WRONG),
        (0.004, "0.00", WRONG),
        (4608, "4607", WRONG),
        (6, "6.04", WRONG),
    ],
)
def test_how_near_an_answer_must_be(right, typed, verdict):
    assert Number(right).mark(typed) == verdict


def in_chinese(whole):
    """Digit by digit, as taught at school, below 10⁸."""
    words, after_zero = "", False
    for place in reversed(range(len(str(whole)))):
        if digit := whole // 10**place % 10:
            words += "零" * after_zero + DIGITS[digit] + ["", "十", "百", "千"][place % 4]
        after_zero = not digit
        words += "万" * (place == 4)
    return words.removeprefix("一") if words.startswith("一十") else words or "零"


def test_any_number_written_in_chinese_is_read_back():
    dice = random.Random(0)
    for _ in range(1000):
        whole = int("".join(dice.choices("0000123456789", k=dice.randint(1, 8))))
        decimals, bottom = str(dice.randrange(1000)), dice.randint(1, 200)
        for typed, value in {
            f"共{in_chinese(whole)}次": whole,
            f"负{in_chinese(whole)}点{''.join(DIGITS[int(each)] for each in decimals)}": -float(f"{whole}.{decimals}"),
            f"{in_chinese(bottom)}分之{in_chinese(whole)}": whole / bottom,
        }.items():
            assert [float(each) for each in readings(typed)] == pytest.approx([value], rel=1e-12), typed


def test_a_further_numeral_is_never_passed_over_and_no_text_fails():
    dice = random.Random(0)
    for _ in range(3000):
        typed = "".join(
            dice.choices([*"0126.,-/%e^× =²½零一两六十百万亿点负次共", "分之", "10^"], k=dice.randint(1, 7))
        )
        assert Number(0.5).mark(typed) in (RIGHT, WRONG, ROUGH, UNREAD)
        assert not {each for each in readings(typed) if each} & set(readings(typed + dice.choice("万亿"))), typed
