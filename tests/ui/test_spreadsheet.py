import csv
import io

import pandas as pd

from transformer.ui.spreadsheet import as_csv, kept_as_text, on_screen

CONVERTED = ["=1+1", " @x", "'=1", "-a", "007", "1/4", "2020-01-01", "202312345678901234", "1e5", "3月5日"]
LEFT_ALONE = ["李华", "O'Brien", "'t Hooft", "3 cats", "-0.25", "12", 'a,"b"\nc', ""]


def test_text_stays_text_in_the_file_and_is_shown_as_it_was():
    table = kept_as_text(pd.DataFrame({"text": CONVERTED + LEFT_ALONE}))
    content = as_csv(table)
    assert content.startswith(b"\xef\xbb\xbf")
    _, *saved = (row[0] for row in csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert saved == [f"'{cell}" for cell in CONVERTED] + LEFT_ALONE
    assert on_screen(table).hide().hide(axis="columns").to_string() == "\n".join(CONVERTED + LEFT_ALONE) + "\n"
