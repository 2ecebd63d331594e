"""Tables that open right in a spreadsheet, in which people's text stays text."""

import csv
import re

import pandas as pd
from pandas.io.formats.style import Styler

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,10})(\.\d+)?")
# A formula, or what would be taken for a number or a date, such as 007, 1e5, 1/4 or 3月5日.
_CONVERTED = re.compile(r"'*\s*[=+\-@]|(?=.*\d)[\W\deE年月日]+$")


def _needs_apostrophe(cell: object) -> bool:
    return isinstance(cell, str) and bool(_CONVERTED.match(cell)) and not _PLAIN_NUMBER.fullmatch(cell)


def kept_as_text(table: pd.DataFrame) -> pd.DataFrame:
    """With an apostrophe before each such cell. Streamlit can save any table as CSV, so show only these."""
    return table.map(lambda cell: f"'{cell}" if _needs_apostrophe(cell) else cell)


def on_screen(table: pd.DataFrame) -> Styler:
    """Shows the cells of `kept_as_text` without their apostrophes."""
    return table.style.format(lambda cell: str(cell).removeprefix("'") if _needs_apostrophe(cell) else str(cell))


def as_csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")  # Excel needs the mark
