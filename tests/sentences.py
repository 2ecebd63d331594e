"""Texts that break attention viewers."""

AWKWARD = {
    "repeated": "the cat saw the cat",
    "rare": "我爱饕餮🙂 café",
    "markup": "$5 and $6 <s> *a* <b>x</b> :smile:",
    "numbers": "1 2 3 10",
    "date": "2020-01-01",
    "one character": "猫",
}
TOO_LONG = {"600 words": "cat " * 600, "600 characters": "猫" * 600, "a megabyte": "x" * 1_000_000}
