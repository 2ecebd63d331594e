"""A typed table as one value of a link, and back."""

from urllib.parse import quote, unquote

from transformer.analysis.table import MAX_SIDE, Table, resized
from transformer.ui.url_state import UrlState


def table_text(table: Table) -> str:
    """ "1,4;3,10". A cell may hold anything that was typed."""
    return ";".join(",".join(quote(cell, safe="") for cell in row) for row in table)


def read_table(
    params: UrlState, name: str, usual: Table, most: tuple[int, int] = (MAX_SIDE, MAX_SIDE), fewest_rows: int = 1
) -> Table:
    rows = [[unquote(cell) for cell in row.split(",")] for row in params.get(name, table_text(usual)).split(";")]
    table = resized(rows, min(max(len(rows), fewest_rows), most[0]), min(len(rows[0]), most[1]))
    if table != rows:
        params.mistaken(name, table_text(table))
    return table
