"""The visitor's table: read from the link, changed by actions, and written back."""

from dataclasses import dataclass

from transformer.analysis import table as tables
from transformer.topics.norms.protocol import ResizeFeatures, ResizeSentence
from transformer.topics.norms.sheets_math import MAX_NUMBERS, Sentences
from transformer.ui.protocol import Action, EditCell, PasteCells
from transformer.ui.table_params import read_table, table_text
from transformer.ui.url_state import UrlState


@dataclass
class NormInputs:
    table: Sentences
    before: Sentences | None  # the last readable table before this one, if it has the same shape
    trained_on: Sentences | None  # in inference mode: the table that gave BatchNorm its running statistics

    def act(self, action: Action) -> None:
        table, rows = self.table, self.table.rows
        match action:
            case EditCell(row, column, text) if tables.holds(rows, row, column):
                self.replace_table(table.overlaid([[text]], row, column))
                return  # only this keeps the running statistics
            case PasteCells(row, column, block) if tables.holds(rows, row, column):
                self.replace_table(table.pasted(block, row, column))
            case ResizeSentence(sentence, more) if sentence >= 0:
                self.replace_table(table.with_tokens(sentence, more))
            case ResizeFeatures(more):
                self.replace_table(table.with_features(more))
        self.trained_on = None

    def replace_table(self, table: Sentences) -> None:
        if not self.table.problems():
            self.before = self.table
        if self.before and not self.before.is_shaped_like(table):
            self.before = None
        self.table = table


def sentences_text(table: Sentences) -> str:
    """ "1,4;3,10|2,5" """
    return "|".join(map(table_text, table.sheets))


def read_sentences(params: UrlState, name: str, usual: Sentences) -> Sentences:
    """A narrow sentence is filled up with zeros, and sentences past the limit are left out, each with a note."""
    parts = params.get(name, sentences_text(usual)).strip("|").split("|")
    links = [UrlState({name: part}) for part in parts[: tables.MAX_SIDE]]
    sheets = [read_table(link, name, []) for link in links]
    tokens, features = map(max, zip(*map(tables.shape, sheets), strict=True))
    table = Sentences(
        [tables.resized(each, len(each), features) for each in sheets][: MAX_NUMBERS // (tokens * features)]
    )
    if table.sheets != sheets or len(sheets) < len(parts) or any(link.mistakes for link in links):
        params.mistaken(name, sentences_text(table))
    return table


def read_inputs(params: UrlState, usual: Sentences) -> NormInputs:
    table = read_sentences(params, "table", usual)

    def earlier(name: str) -> Sentences | None:
        found = read_sentences(params, name, usual)
        return found if name in params and found.is_shaped_like(table) and not found.problems() else None

    return NormInputs(table, earlier("table_before"), earlier("trained_on"))


def write_inputs(inputs: NormInputs, params: UrlState) -> None:
    named = {"table": inputs.table, "table_before": inputs.before, "trained_on": inputs.trained_on}
    params.write(**{name: table and sentences_text(table) for name, table in named.items()})
