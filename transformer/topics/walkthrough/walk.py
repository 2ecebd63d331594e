"""A person's place in the walkthrough, and how each action moves it."""

from dataclasses import dataclass, field

from transformer.analysis.heads import clearest_head
from transformer.catalogue import phrase
from transformer.model.config import Config
from transformer.topics.walkthrough.diagram import diagram
from transformer.topics.walkthrough.protocol import (
    ChooseHead,
    ChooseWritten,
    DiagramColumn,
    GoBack,
    Jump,
    Move,
    PickFinding,
    Seek,
    Toggle,
)
from transformer.trace.address import Address
from transformer.trace.arithmetic import Index
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.protocol import Action, PickCell, ToggleWhole

LONGEST_TRAIL = 200

# A stop with no stack is in the model's first. One whose step the model lacks is left out.
_ATTENTION, _FEED_FORWARD = Address("", 0, "self_attention"), Address("", 0, "feed_forward")
TOUR = {
    **{role: Address(role=role) for role in ("tokens", "embedding", "positions", "input")},
    **{role: _ATTENTION.beside(role) for role in ("q", "k", "v", "scores", "scaled", "weights", "heads", "concat")},
    "attention_output": _ATTENTION.beside("output"),
    "residual": _ATTENTION.beside("residual"),
    "normalized": Address("", 0, "self_attention", "norm", "normalized"),
    **{role: _FEED_FORWARD.beside(role) for role in ("hidden", "activation")},
    "feed_forward_output": _FEED_FORWARD.beside("output"),
    "decoder_tokens": Address("decoder", role="tokens"),
    "masked": Address("decoder", 0, "self_attention", role="masked"),
    "cross_k": Address("decoder", 0, "cross_attention", role="k"),
    "cross_weights": Address("decoder", 0, "cross_attention", role="weights"),
    "probabilities": Address(role="probabilities"),
    "next_word": Address(role=naming.NEXT_WORD),
}

# Axes that remember their selected entry together, so that one token stays selected from step to step.
_FOCUS = {"query": "token"}
_OF_ONE_STEP = ("vocabulary", "row", "column")


@dataclass
class Place:
    step: str = ""
    parameter: str = ""  # a parameter that was followed from `step`, and is shown in its stead
    parameter_cell: Index = ()
    layer: int = 0
    focus: dict[str, int] = field(default_factory=lambda: {"head": 0, "token": 1, "key": 0, "feature": 0})
    written: int = 0  # the decoder position shown at the last stop
    touring: bool = True
    columns: bool = False
    code: bool = False  # shows the line of source, and the tensors' names
    whole: bool = False
    finding: int | None = None  # the one beside the picture whose arithmetic is shown
    trail: list[tuple[str, Index]] = field(default_factory=list)  # the way back along followed operands


class Walk:
    """Moves a `Place` over one trace. The place outlives the trace, so it is first brought into range."""

    def __init__(self, place: Place, trace: Trace, config: Config) -> None:
        self.place, self.trace, self.config = place, trace, config
        self.lay_out()
        place.step = self.nearest(place.step)
        place.layer = self.layer
        place.written = min(place.written, max(len(trace.target_ids) - 1, 0))
        place.focus["head"] = min(place.focus["head"], config.heads - 1)
        if place.parameter and not self.holds(place.parameter, place.parameter_cell):
            place.parameter = ""
        place.trail = [each for each in place.trail if each[0] == naming.NEXT_WORD or self.holds(*each)]

    def lay_out(self) -> None:
        """Where in the model each step is, the route over all of them, and how far along it each stands."""
        self.addresses = {name: step.address for name, step in self.trace.steps.items()}
        if self.trace.target_ids and "logits" in self.trace:
            self.addresses[naming.NEXT_WORD] = TOUR["next_word"]
        self.names = list(self.addresses)
        self.order = {name: number for number, name in enumerate(self.names)}

    def lesson(self, name: str) -> str:
        """How the keys of a step's title and text begin."""
        return f"steps.{naming.lesson(self.trace, name)}"

    def label(self, name: str, language: str) -> str:
        """A word or two, for its button."""
        return phrase(f"walkthrough.chip_{self.addresses[name].role}", language)

    def title(self, name: str, language: str) -> str:
        return phrase(f"{self.lesson(name)}_title", language)

    def is_listed(self, name: str) -> bool:
        """Whether it has a button among the steps of its box."""
        return True

    def boxes(self, language: str) -> list[DiagramColumn]:
        return diagram(self.addresses, self.config, self.place.step, self.place.layer, language)

    def holds(self, name: str, cell: Index) -> bool:
        if name not in self.trace and name not in self.trace.parameters:
            return False
        shape = self.trace.tensor(name).shape
        return len(cell) == len(shape) and all(0 <= i < size for i, size in zip(cell, shape, strict=True))

    def nearest(self, name: str) -> str:
        """The step itself; else the same in the last layer, or in the other stack; else the first step."""
        wanted = Address.parse(name)
        other = wanted._replace(stack={"encoder": "decoder", "decoder": "encoder"}.get(wanted.stack, ""))
        for each in (wanted, other):
            for candidate in (each, each.in_layer(self.depth(each) - 1)):
                if candidate.name in self.order:
                    return candidate.name
        return self.names[0]

    def depth(self, address: Address) -> int:
        encoding = address.stack == "encoder" or not self.config.decoder_layers
        return self.config.encoder_layers if encoding else self.config.decoder_layers

    @property
    def address(self) -> Address:
        return self.addresses[self.place.step]

    @property
    def layers(self) -> int:
        return self.depth(self.address)

    @property
    def layer(self) -> int:
        return min(self.place.layer, self.layers - 1) if self.address.layer is None else self.address.layer

    @property
    def cell(self) -> Index:
        if self.place.parameter:
            return self.place.parameter_cell
        name = self.place.step
        if name == naming.NEXT_WORD:
            return ()
        cell: Index = ()
        for axis, size in zip(self.trace.axes(name), self.trace[name].shape, strict=True):
            entry = self.place.focus.get(_FOCUS.get(axis, axis))
            cell += (min(self.usual(axis, cell) if entry is None else entry, size - 1),)
        return cell

    def usual(self, axis: str, before: Index) -> int:
        """The entry of an axis on which none has been picked, given those of the axes before it."""
        return int(self.trace[self.place.step][before].argmax()) if axis == "vocabulary" else 0

    def in_layer(self, layer: int) -> str:
        return self.address.in_layer(layer).name

    def tour_step(self, key: str) -> str:
        """The step of one of the tour's stops, which this model may lack."""
        stop = TOUR[key]
        address = stop if stop.stack or stop.name in self.order else stop._replace(stack=self.trace.stacks[0])
        return address.in_layer(min(self.place.layer, self.depth(address) - 1)).name

    def stops(self) -> dict[str, str]:
        """The tour for this model, in the order computed: step → the key of what to try there."""
        stops = {self.tour_step(key): f"tour.{key}" for key in TOUR}
        stops[self.names[0]] = "tour.tokens"  # also where the decoder comes first
        return {name: stops[name] for name in self.names if name in stops}

    def route(self) -> list[str]:
        return list(self.stops()) if self.place.touring else self.names

    def position(self) -> int:
        """Where on the route the current step is, or else the last one before it."""
        here = self.order[self.place.step]
        return max(sum(self.order[name] <= here for name in self.route()) - 1, 0)

    def go(self, name: str, cell: Index = ()) -> None:
        place = self.place
        place.whole, place.finding = False, None
        if name not in self.order:
            readers = self.trace.readers[name]
            if readers and place.step not in readers:
                self.go(readers[0])
            place.parameter, place.parameter_cell = name, cell
            return
        place.step, place.parameter = name, ""
        place.focus = {axis: entry for axis, entry in place.focus.items() if axis not in _OF_ONE_STEP}
        if self.address.layer is not None:
            place.layer = self.address.layer
        for axis, entry in zip(self.trace.axes(name) if cell else (), cell, strict=True):
            if axis not in ("batch", "statistic"):
                place.focus[_FOCUS.get(axis, axis)] = entry

    def jump(self, name: str) -> None:
        self.place.trail.clear()
        self.go(name)

    def arrive(self, name: str) -> None:
        """On the tour, each new attention opens on its clearest head."""
        left = self.address
        self.jump(name)
        if self.place.touring and self.attention_kind(self.address) != self.attention_kind(left):
            self.show_clearest_head(in_any_layer=self.address.role != "masked")

    def attention_kind(self, address: Address) -> str:
        if address.role == naming.NEXT_WORD:
            return "cross" if self.trace.source_ids else "decoder"
        return address.attention_kind if address.in_attention and address.role != "residual" else ""

    def show_clearest_head(self, in_any_layer: bool = True) -> None:
        if kind := self.attention_kind(self.address):
            found = clearest_head(self.trace, kind, None if in_any_layer else self.layer)
            self.choose(found.layer, found.head)

    def move(self, by: int) -> None:
        """At the last stop, it moves through the decoder's tokens first."""
        place, route = self.place, self.route()
        if place.step == naming.NEXT_WORD and place.written + by >= 0:
            place.written = min(place.written + by, len(self.trace.target_ids) - 1)
            return
        position = self.position() + by + (by < 0 and place.step not in route)
        self.arrive(route[min(max(position, 0), len(route) - 1)])

    def follow(self, name: str, cell: Index, is_operand: bool = False) -> None:
        """Selects a cell. An operand, or a cell of another step, leaves a way back."""
        if self.holds(name, cell):
            current = self.place.parameter or self.place.step
            if is_operand or name != current:
                self.place.trail = [*self.place.trail[1 - LONGEST_TRAIL :], (current, self.cell)]
            self.go(name, cell)

    def choose(self, layer: int | None = None, head: int | None = None) -> None:
        if layer is not None and 0 <= layer < self.layers:
            self.place.layer = layer
            self.go(self.in_layer(layer))
        if head is not None and 0 <= head < self.config.heads:
            self.place.focus["head"] = head

    def act(self, action: Action) -> None:
        place = self.place
        match action:
            case Move(by):
                self.move(by)
            case Seek(position) if 0 <= position < len(self.route()):
                self.arrive(self.route()[position])
            case Jump(name) if name in self.order:
                self.jump(name)
            case PickCell(name, cell, history):
                self.follow(name, tuple(cell), history)
            case GoBack() if place.trail:
                self.go(*place.trail.pop())
            case GoBack():  # from a parameter that a link opened
                self.go(place.step)
            case PickFinding(finding):
                place.finding = finding
            case ChooseHead(layer, head):
                self.choose(layer, head)
            case ChooseWritten(position) if 0 <= position < len(self.trace.target_ids):
                place.written = position
            case ToggleWhole():
                place.whole = not place.whole
            case Toggle(setting):
                setattr(place, setting, not getattr(place, setting))
