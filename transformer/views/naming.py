"""What a step is called on screen: its lesson, its symbol and its colour."""

import re

from transformer.trace.recording import Recording

NEXT_WORD = "next_word"  # a last stop after the recorded steps, which shows the choice of each token

_SYMBOLS = {
    "tokens": "id", "position_ids": "pos", "segment_ids": "seg", "embedding": "X", "positions": "T", "segments": "S",
    "input": "X′", "padding_mask": "M_pad", "causal_mask": "M_causal", "q": "Q", "k": "K", "v": "V",
    "q_rotated": "Q′", "k_rotated": "K′", "scores": "A", "scaled": "A′", "position_bias": "B", "biased": "A′",
    "masked": "A″", "weights": "Â", "heads": "O", "concat": "C", "attention_output": "Z", "residual": "X′",
    "hidden": "H", "activation": "H′", "content": "U", "gated": "G", "feed_forward_output": "R", "mean": "μ",
    "variance": "σ²", "mean_square": "m²", "normalized": "X̂", "norm_output": "Y", "stack_output": "Y",
    "output_layer_scaled": "X′", "output_layer_hidden": "H", "output_layer_activation": "H′", "logits": "L",
    "probabilities": "P",
}  # fmt: skip

# The vectors that flow from one sublayer to the next. Whatever reads them calls them X.
_STREAM = {"input", "residual", "norm_output", "stack_output", "output_layer_scaled", "output_layer_activation"}


def part(name: str) -> str:
    """A step's name without its stack and layer: "q", "norm_output", "logits"."""
    *owners, last = name.split(".")
    if owners == ["output_layer"]:
        return f"output_layer_{last}"
    if last != "output":
        return last
    owner = owners[-1] if owners else "norm"
    return next((f"{kind}_output" for kind in ("attention", "feed_forward", "norm") if kind in owner), "stack_output")


def symbol(name: str, as_operand: bool = False) -> str:
    return "X" if as_operand and part(name) in _STREAM else _SYMBOLS[part(name)]


def role(name: str) -> str:
    """ "q", "k" or "v" for those steps and their weights; otherwise ""."""
    found = re.search(r"\.(?:w_)?([qkv])(?:_rotated|\.weight|\.bias)?$", name)
    return found[1] if found else ""


def lesson(recording: Recording, name: str) -> str:
    """The key, in the catalogue of steps, of the text that is true of this step."""
    if name == NEXT_WORD:
        return name
    own, operation = part(name), recording.step(name).operation
    if "cross_attention" in name and own in ("q", "k", "v", "weights"):
        return f"cross_{own}"
    if own == "tokens" and name.startswith("decoder") and "encoder.tokens" in recording:
        return "decoder_tokens"
    if own == "stack_output" and name.startswith("encoder") and "decoder.tokens" in recording:
        return "memory"
    if own == "masked" and name.startswith("decoder") and "self_attention" in name:
        return "causally_masked"
    if own == "normalized":
        statistic = recording.steps.get(name.replace("normalized", "mean"))
        return "rms_normalized" if statistic is None else f"{statistic.operation.kind}_normalized"
    if own in ("logits", "probabilities") and "decoder.tokens" not in recording:
        return f"masked_word_{own}"
    return {
        ("positions", "lookup"): "learned_positions",
        ("input", "copy"): "plain_input",
        ("mean", "running"): "running_mean",
        ("variance", "running"): "running_variance",
    }.get((own, operation.kind), own)


def layer_of(name: str) -> int | None:
    found = re.match(r"(?:encoder|decoder)\.(\d+)\.", name)
    return int(found[1]) if found else None


def in_layer(name: str, layer: int) -> str:
    return re.sub(r"^(encoder|decoder)\.\d+\.", rf"\g<1>.{layer}.", name)
