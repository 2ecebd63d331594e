"""What a step is called on screen: its lesson, its symbol and its colour."""

from transformer.text.labels import distinct as distinct
from transformer.trace.address import GRADIENT, Address
from transformer.trace.operations import Linear, Rescale, Running
from transformer.trace.trace import Trace

NEXT_WORD = "next_word"  # a last stop after the recorded steps, which shows the choice of each token
TOKEN_AXES = ("token", "query", "key", "answer")

_SYMBOLS = {
    "tokens": "id", "position_ids": "pos", "segment_ids": "seg", "embedding": "X", "positions": "T", "segments": "S",
    "input": "X′", "padding_mask": "M_pad", "causal_mask": "M_causal", "q": "Q", "k": "K", "v": "V",
    "q_rotated": "Q′", "k_rotated": "K′", "scores": "A", "scaled": "A′", "position_bias": "B", "biased": "A′",
    "masked": "A″", "weights": "Â", "heads": "O", "concat": "C", "attention_output": "Z", "residual": "X′",
    "hidden": "H", "activation": "H′", "content": "U", "gated": "G", "feed_forward_output": "R", "mean": "μ",
    "variance": "σ²", "mean_square": "m²", "normalized": "X̂", "norm_output": "Y", "stack_output": "Y",
    "output_layer_scaled": "X′", "output_layer_hidden": "H", "output_layer_activation": "H′", "logits": "L",
    "probabilities": "P",
    "q_normed": "Q", "k_normed": "K", "output_layer_first": "X_0", "output_layer_pooled": "H",
    "token_loss": "ℓ", "loss": "loss",
}  # fmt: skip

# The vectors that flow from one sublayer to the next. Whatever reads them calls them X.
_STREAM = {"input", "residual", "norm_output", "stack_output", "output_layer_scaled", "output_layer_activation"}

# By the step that they make: the subscript of a linear layer's W and b.
_SUBSCRIPTS = {
    "q": "_Q", "k": "_K", "v": "_V", "attention_output": "_O", "hidden": "_1", "feed_forward_output": "_2",
    "content": "_3",
}  # fmt: skip

_COLOURS = {"q": "q", "k": "k", "v": "v", "q_rotated": "q", "k_rotated": "k", "q_normed": "q", "k_normed": "k"}


def labels_along(trace: Trace, name: str, axis: str) -> list[str]:
    """Of a step's tokens. A row of cross-attention's scores has the token read and the next: "I → have"."""
    labels = distinct(trace.tokens_along(name, axis).labels)
    if axis != "query" or "key" not in trace.axes(name) or trace.address(name).sublayer != "cross_attention":
        return labels
    following = trace.transcript.following_labels
    return [f"{read} → {after}" for read, after in zip(labels, following, strict=True)] if following else labels


def part(address: Address) -> str:
    """What a step is, whatever its stack and layer: "q", "norm_output", "logits"."""
    if address.sublayer == "output_layer" and not address.norm:
        return f"output_layer_{address.role}"
    if address.role != "output":
        return address.role
    if address.normed_role:
        return f"{address.normed_role}_normed"
    owner = "norm" if address.norm else "attention" if address.in_attention else address.sublayer or "stack"
    return f"{owner}_output"


def symbol(address: Address, as_operand: bool = False) -> str:
    return "X" if as_operand and part(address) in _STREAM else _SYMBOLS[part(address)]


def symbol_in(trace: Trace, name: str) -> str:
    """Of a step, a parameter, or the gradient of either."""
    if name in trace:
        address = trace.address(name)
        return f"∇{symbol_in(trace, address.forward.name)}" if address.gradient else symbol(address)
    if not trace.readers[name]:
        return "θ"
    reader, tensor = trace.step(trace.readers[name][0]), trace.parameters[name]
    if isinstance(reader.operation, Running):
        return f"{symbol(reader.address)}_running"
    if isinstance(reader.operation, Rescale):
        return "γ" if tensor is reader.operation.gamma else "β"
    if not isinstance(reader.operation, Linear):
        return "E"
    return ("W" if tensor.ndim == 2 else "b") + subscript(reader.address)


def subscript(address: Address) -> str:
    return _SUBSCRIPTS.get(part(address), "")


def colour(trace: Trace, name: str) -> str:
    """ "q", "k" or "v" for those steps, their weights and the gradients of both; otherwise ""."""
    name = name.removeprefix(GRADIENT)
    steps = [name] if name in trace else trace.readers.get(name, [])
    return _COLOURS.get(part(trace.address(steps[0])), "") if steps else ""


def lesson(trace: Trace, name: str) -> str:
    """The key, in the catalogue of steps, of the text that is true of this step."""
    if name == NEXT_WORD:
        return name
    address, operation = trace.address(name), trace.step(name).operation
    own, decoding = part(address), address.stack == "decoder"
    if address.sublayer == "cross_attention" and own in ("q", "k", "v", "weights"):
        return f"cross_{own}"
    if own == "tokens" and decoding and trace.source_ids:
        return "decoder_tokens"
    if own == "stack_output" and not decoding and trace.target_ids:
        return "memory"
    if own == "masked" and decoding and address.sublayer == "self_attention":
        return "causally_masked"
    if own == "normalized":
        statistic = trace.steps.get(address.beside("mean").name)
        return "rms_normalized" if statistic is None else f"{statistic.operation.kind}_normalized"
    if own in ("logits", "probabilities") and not trace.target_ids:
        if "output_layer.first" in trace:
            return f"label_{own}" if "probabilities" in trace else "score_logits"
        return f"masked_word_{own}" if "output_layer.hidden" in trace else f"tag_{own}"
    if own == "output_layer_activation" and "output_layer.first" in trace:
        return "pooled_activation"
    if own == "position_ids" and trace[name][0, 0]:
        return "offset_position_ids"
    return {
        ("positions", "lookup"): "learned_positions",
        ("input", "copy"): "plain_input",
        ("mean", "running"): "running_mean",
        ("variance", "running"): "running_variance",
    }.get((own, operation.kind), own)
