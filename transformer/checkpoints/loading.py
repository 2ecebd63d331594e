"""`load`: from a name, a folder or a Hub id to a model."""

from os import PathLike, fspath
from os.path import exists, expanduser, isdir, isfile
from pathlib import Path

from tqdm import tqdm

from transformer.checkpoints import fetching, files, hub
from transformer.checkpoints.folder import ARRIVING, FORMAT_KEY, load_own, snapshots_in
from transformer.checkpoints.pocket import POCKETS, pocket
from transformer.checkpoints.pretrained import load_pretrained
from transformer.errors import InputError
from transformer.running.model import Model

BUNDLED_FOLDER = Path(__file__).parent / "bundled"
TWINS = {"layer": "zh-en", "batch": "zh-en-batchnorm"}  # by their norm
BUNDLED = (*TWINS.values(), *POCKETS)


def load(name: str | PathLike[str] = "zh-en", *, snapshot: int | None = None) -> Model:
    """A bundled model by name, a model folder, or a Hugging Face Hub id, which is downloaded once.

    `snapshot` is one of the model's `snapshots`: the weights as they were after that many steps of training.
    """
    if not isinstance(name, str | PathLike):
        raise InputError("unknown_model", model=name)
    name = plain_name(fspath(name))
    if name in POCKETS and snapshot is None:
        return pocket(name)
    folder = on_disk(name) or _download(name)
    if (folder / ARRIVING).is_dir():
        folder /= ARRIVING
    snapshots = snapshots_in(folder)
    if snapshot not in [None, *snapshots]:
        raise InputError("no_snapshot", model=name, step=snapshot, steps=list(snapshots))
    settings = files.read_json(folder / "config.json")
    if FORMAT_KEY not in settings:
        return load_pretrained(name, folder, settings)
    return load_own(name, folder, settings, None if snapshot is None else snapshots[snapshot])


def plain_name(name: str) -> str:
    """A pasted address becomes its model's id."""
    return name if exists(expanduser(name)) else hub.id_in(name)


def on_disk(name: str) -> Path | None:
    """Where the model's files are, or None if it may be on the Hub. Uses no network."""
    if name in BUNDLED:
        return BUNDLED_FOLDER / name
    if isdir(expanduser(name)):
        return Path(expanduser(name))
    if isfile(expanduser(name)) or name.endswith(".safetensors"):
        raise InputError("file_not_folder", path=name)
    if name.startswith((".", "~", "/")) or "\\" in name or name.count("/") > 1:
        raise InputError("no_folder", path=name)
    return hub.downloaded(name)


def _download(name: str) -> Path:
    download = hub.plan(name)
    with tqdm(desc=name, total=download.size, unit="B", unit_scale=True) as bar:
        return fetching.fetch(download, lambda received: bar.update(received - bar.n))
