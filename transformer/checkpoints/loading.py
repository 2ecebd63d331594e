"""`load`: from a name, a folder, a Hub id or a model in memory to a model of ours."""

import logging
from dataclasses import replace
from os import PathLike, fspath
from os.path import exists, expanduser, isdir, isfile
from pathlib import Path

from torch import nn
from tqdm import tqdm

from transformer.checkpoints import fetching, files, hub, in_memory
from transformer.checkpoints.folder import ARRIVING, FORMAT_KEY, load_own, snapshots_in
from transformer.checkpoints.pocket import POCKETS, pocket
from transformer.checkpoints.pretrained import load_pretrained
from transformer.checkpoints.snapshots import CHECKPOINT, checkpoints_in, latest
from transformer.errors import InputError
from transformer.running.model import Model
from transformer.running.notes import Note

BUNDLED_FOLDER = Path(__file__).parent / "bundled"
TWINS = {"layer": "zh-en", "batch": "zh-en-batchnorm"}  # by their norm
BUNDLED = (*TWINS.values(), *POCKETS)


def load(
    name: str | PathLike[str] | nn.Module = "zh-en", *, tokenizer: object = None, snapshot: int | None = None
) -> Model:
    """A bundled model by name, a folder, a Hugging Face Hub id, or a `transformers` model with its `tokenizer`.

    `snapshot` is one of the model's `snapshots`: the weights as they were after that many steps of training.
    """
    if isinstance(name, nn.Module):
        _require_snapshot(type(name).__name__, snapshot, {})
        model = in_memory.copy_of(name, tokenizer)
    elif name is not None and not isinstance(name, str | PathLike):
        raise InputError("not_loadable", kind=type(name).__name__)
    elif tokenizer is not None:
        raise InputError("needless_tokenizer")
    else:
        model = _named(plain_name(fspath(name or "")), snapshot)
    for note in model.notes if snapshot is None else ():
        logging.getLogger("transformer").warning("%s: %s", model.name, note)
    return model


def _named(name: str, snapshot: int | None) -> Model:
    if name in POCKETS and snapshot is None:
        return pocket(name)
    if (folder := on_disk(name)) is None:
        downloaded = _download(name)
        folder = on_disk(name) or downloaded  # for an adapter's folder, it was the base that was downloaded
    if (folder / ARRIVING).is_dir():
        folder /= ARRIVING
    settings = files.optional_json(folder / "config.json")
    if FORMAT_KEY not in settings:
        return _pretrained(name, folder, snapshot)
    snapshots = snapshots_in(folder)
    _require_snapshot(name, snapshot, snapshots)
    return load_own(name, folder, settings, None if snapshot is None else snapshots[snapshot])


def _pretrained(name: str, folder: Path, snapshot: int | None) -> Model:
    last, checkpoints = latest(folder), checkpoints_in(folder)
    snapshots = {step: path for step, path in checkpoints.items() if path != last}
    _require_snapshot(name, snapshot, checkpoints)
    chosen = last if snapshot is None else checkpoints[snapshot]
    notes = [Note("models.last_checkpoint", {"checkpoint": last.name})] if chosen == last != folder else []
    base = hub.base_folder(chosen) or chosen
    if doubtful := [file for each in dict.fromkeys((chosen, base)) for file in hub.complete(each)]:
        notes.append(Note("models.may_lack", {"files": ", ".join(dict.fromkeys(doubtful))}))

    # A Trainer does not always put the tokenizer into its checkpoints, nor `peft` beside an adapter.
    above = [folder.absolute().parent] if folder.absolute().name.startswith(CHECKPOINT) else []
    nearby = [chosen, folder, *above, *reversed(checkpoints.values()), base]
    model = load_pretrained(name, chosen, base, next(filter(files.has_tokenizer, nearby), chosen))
    return replace(model, folder=folder, snapshots=tuple(snapshots), notes=(*notes, *model.notes))


def _require_snapshot(name: str, snapshot: int | None, snapshots: dict[int, Path]) -> None:
    if snapshot not in [None, *snapshots]:
        raise InputError("no_snapshot", model=name, step=snapshot, steps=list(snapshots))


def plain_name(name: str) -> str:
    """A pasted address becomes its model's id."""
    return name if exists(expanduser(name)) else hub.id_in(name)


def on_disk(name: str) -> Path | None:
    """Where the model's files are, or None if it, or the base of its adapter, may be on the Hub. Uses no network."""
    if name in BUNDLED:
        return BUNDLED_FOLDER / name
    if isdir(expanduser(name)):
        folder = Path(expanduser(name))
        return None if hub.missing_base(latest(folder)) else folder
    if isfile(expanduser(name)) or name.endswith(".safetensors"):
        raise InputError("file_not_folder", path=name)
    if hub.is_a_path(name):
        raise InputError("no_folder", path=name)
    return hub.downloaded(name)


def _download(name: str) -> Path:
    download = hub.plan(name)
    with tqdm(desc=download.name, total=download.size, unit="B", unit_scale=True) as bar:
        return fetching.fetch(download, lambda received: bar.update(received - bar.n))
