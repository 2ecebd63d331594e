"""The picture as data, for `flow.js` to draw. A band is one stack: its tokens' lanes run through a row of boxes."""

from typing import Literal

from msgspec import Struct

from transformer.ui.protocol import Block, Packed, Working


class Strips(Struct):
    """Some features of one step, for each lane."""

    step: str
    symbol: str
    caption: str
    role: str  # "q", "k" or "v", for its colour
    sign: str  # written before it
    values: Packed  # [row, feature]
    rows: Literal["lanes", "source", "shared"]  # the band's tokens, the encoder's, or one row that serves all tokens
    features: list[int]  # by column; a single one is written in digits
    extent: str  # which features those are, in words
    limit: float  # the end of its colour scale
    head: int | None
    own_features: list[int] | None = None  # by row, where each row shows a feature of its own


class HeadWeights(Struct):
    head: int
    values: Packed  # [query, key]; −∞ where the key is masked


class BoxAttention(Struct):
    step: str
    is_cross: bool
    head: int  # the one drawn as ribbons
    heads: list[HeadWeights]  # with its neighbours, if the box is open


class Box(Struct):
    name: str
    kind: str  # see `Part`
    sublayer: str  # empty outside the layers
    title: str
    note: str
    is_off: bool
    strips: list[Strips]
    attention: BoxAttention | None


class Guess(Struct):
    """The likeliest outputs of one lane."""

    tokens: list[int]
    labels: list[str]
    probabilities: list[float]
    taken: int  # the place among them of the one that follows
    is_given: bool  # that one came from the visitor, not from the model


class Band(Struct):
    stack: str
    job: str
    tokens: list[str]
    first: int  # the position of the first lane
    total: int
    layer: int
    layers: int
    boxes: list[Box]


class Picture(Struct):
    bands: list[Band]
    guesses: list[Guess]  # by lane of the last band
    guesses_title: str  # with a blank for the lane's token
    featured: int  # the lane whose guesses are shown while none is lit
    opened: str
    spotlight: str  # the box that stands out from the rest
    caption: str
    cell: tuple[str, list[int]] | None
    token: tuple[str, int] | None
    head: int | None
    heads: int
    width: int  # of a token's vector
    can_play: bool


class Flow(Block):
    picture: Picture
    page: str  # where it stands, and that page's values, for the links that open its boxes
    params: dict[str, str]
    working: Working
    learned: list[str]  # the operands of `working` that are parameters, and so are not in the picture
    key: str = "flow"
