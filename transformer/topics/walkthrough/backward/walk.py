"""A place in the backward pass. It runs from the loss down to the embeddings."""

from transformer.analysis.teaching import steepest
from transformer.catalogue import phrase
from transformer.model.config import Config
from transformer.topics.walkthrough.backward.matrix_slices import scored
from transformer.topics.walkthrough.backward.rules import lesson_of
from transformer.topics.walkthrough.diagram import diagram
from transformer.topics.walkthrough.protocol import DiagramColumn
from transformer.topics.walkthrough.walk import Place, Walk
from transformer.trace.address import Address, gradient_of
from transformer.trace.arithmetic import Index
from transformer.trace.operations import Linear
from transformer.trace.trace import Trace
from transformer.ui import naming

SCORING = ("probabilities", "token_loss", "loss")


def first_place(trace: Trace, config: Config) -> Place:
    """In the last layer, at the token that the model got most wrong."""
    place = Place(layer=(config.decoder_layers or config.encoder_layers) - 1)
    place.focus["token"] = scored(trace).positions[int(trace["token_loss"][0].nan_to_num().argmax())]
    return place


class BackwardWalk(Walk):
    """A forward step can be followed from the arithmetic. It then stands where its gradient does."""

    def lay_out(self) -> None:
        """A weight's gradient is complete, and is shown, once the pass is back at the first step that read it."""
        trace = self.trace
        first_read_by: dict[str, list[str]] = {}
        for name, readers in trace.readers.items():
            if gradient_of(name) in trace:
                first_read_by.setdefault(next(each for each in readers if gradient_of(each) in trace), []).append(name)
        self.addresses = dict.fromkeys(SCORING, Address(role="loss"))
        self.order = {name: number for number, name in enumerate(SCORING)}
        forward = {name: step.address for name, step in reversed(trace.steps.items()) if not step.address.gradient}
        for name, address in forward.items():
            self.order.setdefault(name, len(self.addresses) - (gradient_of(name) not in trace))
            if gradient_of(name) in trace:
                self.addresses |= dict.fromkeys(map(gradient_of, [name, *first_read_by.get(name, ())]), address)
        self.names = list(self.addresses)
        self.order |= {name: number for number, name in enumerate(self.names)}
        self.addresses = forward | self.addresses

    def show_clearest_head(self, in_any_layer: bool = True) -> None:
        """Every head is corrected, so the chosen one stays."""

    def usual(self, axis: str, before: Index) -> int:
        answers, token = scored(self.trace), self.place.focus["token"]
        answer = answers.positions.index(token) if token in answers.positions else 0
        if axis in ("row", "column"):
            return steepest(self.trace[self.place.step])[len(before)]
        return {"answer": answer, "vocabulary": answers.tokens[answer]}.get(axis, 0)

    def go(self, name: str, cell: Index = ()) -> None:
        super().go(name, cell)
        if "answer" in self.place.focus:
            self.place.focus["token"] = scored(self.trace).positions[self.place.focus.pop("answer")]

    def in_layer(self, layer: int) -> str:
        name = self.place.step
        address = self.address.in_layer(layer)
        if self.trace.address(name).forward.name in self.trace:
            return self.nearest(self.trace.address(name).in_layer(layer).name)
        symbol = naming.symbol_in(self.trace, name)
        alike = [
            each
            for each in self.names
            if self.addresses[each] == address and naming.symbol_in(self.trace, each) == symbol
        ]
        return alike[-1] if alike else name

    def tour(self) -> dict[str, str]:
        """Through the attention nearest the loss, to the embeddings. A stop that the model lacks is left out."""
        trace, config = self.trace, self.config
        stack = "decoder" if config.decoder_layers else "encoder"
        layer = min(self.place.layer, self.depth(Address(stack)) - 1)
        sublayer = "cross_attention" if config.encoder_layers and config.decoder_layers else "self_attention"
        attention = Address(stack, layer, sublayer)
        residual, q = (trace.step(attention.beside(role).name).operation for role in ("residual", "q"))
        assert isinstance(q, Linear)
        gradients = {
            "logits": "logits",
            "linear": Address(stack, role="output").name,
            "norm_input": attention.beside("residual").name if config.norm_placement == "post" else "",
            **{role: attention.beside(role).name for role in ("weights", "masked", "v", "k", "q")},
            "w_q": trace.name_of(q.layer.weight),
            "residual": trace.name_of(residual.tensors()[0]),
            "memory": "encoder.output" if sublayer == "cross_attention" else "",
            "embedding": "embedding.weight",
        }
        return {name: name for name in ("probabilities", "loss")} | {
            gradient_of(name): key for key, name in gradients.items()
        }

    def stops(self) -> dict[str, str]:
        tour = self.tour()
        return {name: f"backward.try_{tour[name]}" for name in self.names if name in tour}

    def lesson(self, name: str) -> str:
        if self.trace.address(name).gradient:
            return f"backward.{lesson_of(self.trace, name)}"
        return f"backward.{name}" if name in SCORING else super().lesson(name)

    def label(self, name: str, language: str) -> str:
        address = self.trace.address(name)
        if address.forward.name in self.trace.parameters:
            return naming.symbol_in(self.trace, address.forward.name)
        return "∇" * (address.gradient and address.role in SCORING) + phrase(
            f"walkthrough.chip_{address.role}", language
        )

    def is_listed(self, name: str) -> bool:
        return name == self.place.step or not name.endswith(".bias")

    def boxes(self, language: str) -> list[DiagramColumn]:
        upwards = {name: self.addresses[name] for name in reversed(self.names)}
        current = self.names[self.order[self.place.step]]
        columns = diagram(upwards, self.config, current, self.place.layer, language)
        for box in (box for column in columns for box in column.boxes):
            box.steps.reverse()
        return columns
