"""Works out a line of arithmetic as it is written, like a student with a calculator."""

import math
import re

FUNCTIONS = {"exp": math.exp, "ln": math.log, "sin": math.sin, "cos": math.cos, "sqrt": math.sqrt, "inf": math.inf}
SIGNS = str.maketrans({"−": "-", "×": "*", "^": "**", "²": "**2", "∞": "inf", "√": "sqrt"})


def calculated(text):
    return eval(
        re.sub(r"√(\d+)", r"√(\1)", text.replace("copied as it is: ", "")).translate(SIGNS),
        {"__builtins__": {}},
        FUNCTIONS,
    )
