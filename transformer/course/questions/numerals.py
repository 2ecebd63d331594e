"""Reads a number as a person types it, in digits or in Chinese. All of the text is read, or none of it."""

import re
import unicodedata
from decimal import Decimal

LONGEST = 80

_CHINESE_DIGITS = str.maketrans("一二三四五六七八九两〇壹贰叁肆伍陆柒捌玖", "12345678920123456789")
_SPELLINGS = str.maketrans("−–—。⁄÷兩萬億點負約個拾佰仟", "---.//两万亿点负约个十百千")
_UNITS = {"亿": 10**8, "万": 10**4, "千": 1000, "百": 100, "十": 10}

# Only words that cannot change the number are passed over. "6 thousand" and "不是6" are not read.
_BEFORE = (
    r"[^<>!]*[=≈]|[\s~:]|答案|答|结果|一共|总共|共|大约|大概|约|等于|应该|运行了?|是|为|有"
    r"|the answer|answer|it's|it|is|about|around|roughly|approximately|approx\.?"
)
_AFTER = r"[\s.!?]|次|遍|个(?:数|键|特征|词元|(?:注意力)?权重)?|左右|(?:time|run|key|feature|token|number|weight)s?"
_POWER = r"(?:(.+?)\s*[×x*·]\s*10\s*(?:\^|\*\*)|([\d.,]+)e|10\^)\s*[({]?([+-]?\d{1,2})[)}]?"


def readings(text: str) -> list[Decimal]:
    """What "≈ 0,25", "1/4", "25%" or "共十四次" may mean. There are two for "1,250", and none for "5 or 6".

    Each keeps the decimals that it was typed with.
    """
    if len(text) > LONGEST:
        return []
    text = re.sub("[⁺⁻]?[⁰¹²³⁴-⁹]+", r"^\g<0>", text)  # or NFKC would make 22 of 2², and 11/2 of 1½
    text = "".join(f" {each}" if unicodedata.decomposition(each).startswith("<fraction") else each for each in text)
    text = unicodedata.normalize("NFKC", text).lower().translate(_SPELLINGS)
    text = re.sub(f"(?:{_AFTER})+$", "", re.sub(f"^(?:{_BEFORE})+", "", text))
    return _signed(text)


def _signed(text: str) -> list[Decimal]:
    sign, rest = (text[0], text[1:].strip()) if text.startswith(("-", "负", "+", "正")) else ("+", text)
    return [-each if sign in "-负" else each for each in _unsigned(rest)]


def _unsigned(text: str) -> list[Decimal]:
    if found := re.fullmatch(r"([^/]+?)\s*/\s*([^/]+)", text):
        return _fraction(_plain(found[1]), _signed(found[2]))
    if found := re.fullmatch("(.+?)分之(.+)", text):
        return _fraction(_signed(found[2]), _plain(found[1]))
    if text.endswith("%"):
        return [each.scaleb(-2) for each in _plain(text[:-1].strip())]
    if found := re.fullmatch(_POWER, text):
        return [each.scaleb(int(found[3])) for each in _plain(found[1] or found[2] or "1")]
    return _plain(text)


def _fraction(tops: list[Decimal], bottoms: list[Decimal]) -> list[Decimal]:
    """Multiplying keeps the decimals: 百分之六十 is 0.60."""
    return [top * (1 / bottom) for top in tops for bottom in bottoms if bottom]


def _plain(text: str) -> list[Decimal]:
    """A comma may part thousands, or stand for the decimal point."""
    spellings = [re.sub("[, ]", "", text)] if re.fullmatch(r"[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?", text) else []
    spellings += [text.replace(",", ".")] if re.fullmatch(r"\d+[.,]?\d*|[.,]\d+", text) else []
    try:
        return [Decimal(each) for each in spellings] or [_chinese(text)]
    except ValueError:
        return []


def _chinese(text: str) -> Decimal:
    """Such as 十四, 零点八九, 6万 or 一点五万."""
    if re.search("[一二两三四五六七八九]{2}[十百千万亿]|^[一二两三四五六七八九]{2}$", text):
        raise ValueError(text)  # 五六 and 五六万 are guesses: "five or six"
    text = text.translate(_CHINESE_DIGITS).replace("零", "0")
    if found := re.fullmatch(r"(.+)[点.](\d+)([百千万亿]?)", text):
        return Decimal(f"{_whole(found[1])}.{found[2]}").scaleb(len(str(_UNITS.get(found[3], 1))) - 1)
    return Decimal(_UNITS.get(text) or _whole(text))


def _whole(text: str) -> int:
    """Splits at the largest unit: 4千6百08 is 4 thousands, and then 6百08."""
    unit = next((unit for unit in _UNITS if unit in text), "")
    if not unit:
        if not text.isdecimal():
            raise ValueError(text)
        return int(text)
    size, (before, _, after) = _UNITS[unit], text.partition(unit)
    times = 1 if unit == "十" and not before else _whole(before)
    if len(after) == 1 and after.isdecimal():  # 一百二 is 120
        rest = int(after) * size // 10
    else:
        rest = _whole(after.removeprefix("0")) if after else 0
    is_unclear = after.isdecimal() and after[0] != "0" and rest < size // 10  # 1万25
    if not 0 < times < (10 if size < 10**4 else size) or rest >= size or is_unclear:
        raise ValueError(text)
    return times * size + rest
