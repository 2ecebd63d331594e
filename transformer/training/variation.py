"""Sentences as people type them. Training varies the source this way, and keeps the target as written."""

import random
import re

_FINAL_MARK = re.compile(r"(?<=.)[.?!。？！]+$")


def without_final_mark(text: str) -> str:
    return _FINAL_MARK.sub("", text)


def carelessly(text: str) -> str:
    """Lower case, and no final mark."""
    return without_final_mark(text.lower())


def title_case(text: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in text.split(" "))


def vary(text: str, generator: random.Random) -> str:
    if generator.random() < 0.35:
        text = without_final_mark(text)
    elif generator.random() < 0.05:
        text = re.sub(r"(?<=\w)[.。]$", lambda mark: "!" if mark[0] == "." else "！", text)
    if generator.random() < 0.15:
        text = re.sub(r"(?<=\w)(?:，(?=\w)|,(?= ))", "", text)
    if generator.random() < 0.1:
        text = re.sub(r"(?<=\w)'(?=\w)", "", text)
    (case,) = generator.choices([str, str.lower, str.upper, title_case], weights=[62, 30, 5, 3])
    return str(case(text))
