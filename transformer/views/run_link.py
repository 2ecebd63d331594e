"""A run as the values of a link, and back."""

from dataclasses import replace

from transformer.running.decoding import Sampling
from transformer.running.model import Model
from transformer.running.patching import Patch
from transformer.running.run import Run
from transformer.text.vocabulary import Reading
from transformer.views import lessons
from transformer.views.link import Link, whole_number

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


def read_tokens(link: Link, name: str, model: Model) -> tuple[int, ...]:
    wanted = link.numbers(name)
    tokens = tuple(token for token in wanted if token is not None and 0 <= token < model.config.vocab_size)
    if len(tokens) < len(wanted) or len(tokens) > model.max_tokens:
        link.mistaken(name, tokens := ())
    return tokens


def read_run(link: Link, name: str, model: Model) -> Run:
    snapshot = link.choice("snapshot", ["", *model.snapshots])
    taught = lessons.from_text(link.get("taught") or "[]")
    if taught is None:
        link.mistaken("taught", "")
    offered = {"controls": model.vocabulary.with_controls, "chat": model.vocabulary.template}
    controls, chat = (link.choice(way, (False, True) if each else (False,)) for way, each in offered.items())
    pair = link.get("pair") if model.vocabulary.reads_pairs and link.get("pair").strip() else None
    reading = Reading(controls, chat, pair)
    run = replace(_as_shipped(link, name, model), reading=reading)
    return replace(
        run,
        patch=None if run.off else _read_patch(link),
        snapshot=snapshot if isinstance(snapshot, int) else None,
        lessons=taught or (),
    )


def _read_patch(link: Link) -> Patch | None:
    step, _, written = link.get("patch").partition(",")
    position = whole_number(written)
    if step and (position is None or position < 0):
        link.mistaken("patch", "")
    return Patch(link.get("donor"), step, position) if step and position is not None and position >= 0 else None


def _as_shipped(link: Link, name: str, model: Model) -> Run:
    writes = model.config.decoder_layers > 0
    target = link.get("target") if writes and link.get("target").strip() else None
    off = link.choices("off", list(model.switches))
    if target is not None or not writes:
        return Run(name, link.get("text"), target, off=off)

    picks = read_tokens(link, "picks", model)
    sampling = Sampling(
        link.decimal("temperature", 0, 100, 0),
        link.number("top_k", 0, model.config.vocab_size) or None,
        link.decimal("top_p", 0, 1, 1),
        link.number("seed", 0, 2**32 - 1),
    )
    beams = link.number("beams", 1, 1 if sampling.temperature else WIDEST_BEAM, 1)
    return Run(name, link.get("text"), None, picks, sampling if sampling.temperature else Sampling(), beams, off)


def run_values(run: Run) -> dict[str, str]:
    link, sampling = Link(), run.sampling
    link.write(model=run.model, text=run.text, target=run.target, picks=run.picks or None, off=run.off or None)
    link.write(beams=run.beams if run.beams > 1 else None)
    link.write(snapshot=run.snapshot, taught=lessons.as_text(run.lessons) if run.lessons else None)
    link.write(controls=run.reading.control_tokens or None, chat=run.reading.chat or None, pair=run.reading.pair)
    if run.patch:
        link.write(donor=run.patch.donor, patch=run.patch[1:])
    if sampling.temperature:
        link.write(temperature=sampling.temperature, top_k=sampling.top_k, top_p=sampling.top_p, seed=sampling.seed)
    return link.values
