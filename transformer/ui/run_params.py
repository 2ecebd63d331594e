"""A run as the values of a link, and back."""

from dataclasses import replace

from transformer.running.decoding import Sampling
from transformer.running.model import Model
from transformer.running.patching import Patch
from transformer.running.run import Run
from transformer.text.vocabulary import TokenizerOptions
from transformer.ui import training_steps
from transformer.ui.url_state import UrlState, whole_number

# They belong to the sentence that they were given for.
WITH_THE_SENTENCE = dict.fromkeys(("target", "picks", "patch"))

WIDEST_BEAM = 5

DECODING = ("picks", "temperature", "top_k", "top_p", "seed", "beams")
FIELDS = (
    "model",
    "text",
    "target",
    *DECODING,
    "off",
    "donor",
    "patch",
    "snapshot",
    "taught",
    "controls",
    "chat",
    "pair",
)


def read_tokens(params: UrlState, name: str, model: Model) -> tuple[int, ...]:
    wanted = params.numbers(name)
    tokens = tuple(token for token in wanted if token is not None and 0 <= token < model.config.vocab_size)
    if len(tokens) < len(wanted) or len(tokens) > model.max_tokens:
        params.mistaken(name, tokens := ())
    return tokens


def read_run(params: UrlState, name: str, model: Model) -> Run:
    snapshot = params.choice("snapshot", ["", *model.snapshots])
    taught = training_steps.from_text(params.get("taught") or "[]")
    if taught is None:
        params.mistaken("taught", "")
    offered = {"controls": model.vocabulary.with_controls, "chat": model.vocabulary.template}
    controls, chat = (params.choice(way, (False, True) if each else (False,)) for way, each in offered.items())
    pair = params.get("pair") if model.vocabulary.reads_pairs and params.get("pair").strip() else None
    reading = TokenizerOptions(controls, chat, pair)
    run = replace(_as_shipped(params, name, model), reading=reading)
    return replace(
        run,
        patch=None if run.off else _read_patch(params),
        snapshot=snapshot if isinstance(snapshot, int) else None,
        gradient_steps=taught or (),
    )


def _read_patch(params: UrlState) -> Patch | None:
    step, _, written = params.get("patch").partition(",")
    position = whole_number(written)
    if step and (position is None or position < 0):
        params.mistaken("patch", "")
    return Patch(params.get("donor"), step, position) if step and position is not None and position >= 0 else None


def _as_shipped(params: UrlState, name: str, model: Model) -> Run:
    writes = model.config.decoder_layers > 0
    target = params.get("target") if writes and params.get("target").strip() else None
    off = params.choices("off", list(model.switches))
    if target is not None or not writes:
        return Run(name, params.get("text"), target, off=off)

    picks = read_tokens(params, "picks", model)
    sampling = Sampling(
        params.decimal("temperature", 0, 100, 0),
        params.number("top_k", 0, model.config.vocab_size) or None,
        params.decimal("top_p", 0, 1, 1),
        params.number("seed", 0, 2**32 - 1),
    )
    beams = params.number("beams", 1, 1 if sampling.temperature else WIDEST_BEAM, 1)
    return Run(name, params.get("text"), None, picks, sampling if sampling.temperature else Sampling(), beams, off)


def run_values(run: Run) -> dict[str, str]:
    params, sampling = UrlState(), run.sampling
    params.write(model=run.model, text=run.text, target=run.target, picks=run.picks or None, off=run.off or None)
    params.write(beams=run.beams if run.beams > 1 else None)
    params.write(
        snapshot=run.snapshot, taught=training_steps.as_text(run.gradient_steps) if run.gradient_steps else None
    )
    params.write(controls=run.reading.control_tokens or None, chat=run.reading.chat or None, pair=run.reading.pair)
    if run.patch:
        params.write(donor=run.patch.donor, patch=run.patch[1:])
    if sampling.temperature:
        params.write(temperature=sampling.temperature, top_k=sampling.top_k, top_p=sampling.top_p, seed=sampling.seed)
    return params.values
