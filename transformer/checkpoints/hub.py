"""Finds a model on the Hugging Face Hub, and says what it would cost."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from os.path import expanduser, isdir
from pathlib import Path
from urllib.parse import urlsplit

from huggingface_hub import (
    HfApi,
    constants,
    errors,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)

from transformer.checkpoints import adapters, files, hub_cache, pretrained
from transformer.checkpoints.folder import FORMAT_KEY
from transformer.checkpoints.snapshots import latest
from transformer.errors import InputError

TIMEOUT = 20  # seconds
SHORT_TIMEOUT = 5  # for a model that can be opened without the answer


@dataclass(frozen=True)
class Download:
    name: str
    sizes: dict[str, int]  # bytes, by file
    absent: list[str] = field(default_factory=list)  # the small files that the model does not have
    base: "Download | None" = None  # of an adapter

    @property
    def size(self) -> int:
        return sum(self.sizes.values()) + (self.base.size if self.base else 0)


def host() -> str:
    """The Hub's, or that of the mirror that HF_ENDPOINT names."""
    return urlsplit(constants.ENDPOINT).netloc


def id_in(name: str) -> str:
    """The model's id, if `name` is a pasted address of its page; else `name`."""
    mirror = constants.ENDPOINT.partition("://")[2].rstrip("/")
    sites = "|".join(map(re.escape, (mirror, "huggingface.co", "hf.co")))
    site, rest = re.fullmatch(rf"(?is)((?:https?://)?(?:www\.)?(?:{sites})/)?(.*)", name).groups()  # type: ignore[union-attr]
    found = re.fullmatch(r"(\w[\w.-]*(?:/[\w.-]+)??)(?:/(?:tree|blob|resolve)/([^/?#]+)[^?#]*)?/?(?:[?#].*)?", rest)
    if found is None and (site or "://" in name):
        raise InputError("not_a_model_address", address=name[:200], host=host())
    if found and found[2] not in (None, "main"):
        raise InputError("other_revision", revision=found[2][:100])
    return found[1] if found else name


def is_a_path(name: str) -> bool:
    return name.startswith((".", "~", "/")) or "\\" in name or name.count("/") > 1


@contextmanager
def asking_hub(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the Hub's client has changed HTTP libraries, and so the types of their errors
        # It reports a file that was refused as one that is not in the cache.
        is_wrapped = isinstance(error, errors.LocalEntryNotFoundError)
        answer = error.__cause__ if is_wrapped else error
        if isinstance(answer, errors.GatedRepoError):
            raise InputError("gated_model", model=name) from error
        if isinstance(answer, errors.RepositoryNotFoundError | errors.HFValidationError):
            raise InputError("unknown_model", model=name) from error
        if not isinstance(answer, errors.HfHubHTTPError):
            raise InputError("no_network", model=name, host=host(), reason=error) from error
        status = answer.response.status_code
        usual = "hub_refused" if status < 500 else "hub_down"
        cause = {401: "unknown_model", 404: "unknown_model", 429: "too_many_requests"}.get(status, usual)
        raise InputError(cause, model=name, status=status, host=host()) from error


def downloaded(name: str) -> Path | None:
    """The model's folder in the local cache, if it can be opened. Uses no network."""
    folder = _whole_copy(name)
    return None if folder is None or missing_base(folder) else folder


def _whole_copy(name: str) -> Path | None:
    with asking_hub(name):
        copies = hub_cache.copies(name)
    return next((folder for folder in copies if not hub_cache.lacking(folder)), None)


def base_folder(adapter: Path) -> Path | None:
    """Where the model is that the folder's adapter needs, if it needs one and that is on this computer."""
    base = adapters.base_of(adapter)
    if base is None:
        return None
    if hub_cache.id_of(adapter) is None:  # one from the Hub may not name a folder of this computer
        # A bare name is not looked for nearby, where a fine-tuned model might be named after its base.
        nearby = adapter.absolute().parents[:2] if base.startswith(".") else ()
        for start in (Path(), *nearby):
            if isdir(folder := start / expanduser(base)):
                return folder
    if is_a_path(base):
        raise InputError("no_base", base=base[:200], path=adapter / adapters.CONFIG)
    return _whole_copy(base)


def missing_base(adapter: Path) -> str | None:
    """The id of the model that the folder's adapter needs, if that has to be downloaded."""
    return None if base_folder(adapter) else adapters.base_of(adapter)


def complete(folder: Path) -> list[str]:
    """Fetches the small files that a folder in the cache may lack. Returns those that it could not find out about."""
    name = hub_cache.id_of(folder)
    if name is None or not (doubtful := hub_cache.unfetched(name, folder)):
        return []
    with suppress(InputError), asking_hub(name):
        info = HfApi().model_info(name, revision=folder.name, timeout=SHORT_TIMEOUT)
        offered = {file.rfilename for file in info.siblings or []}
        for file in offered.intersection(doubtful):
            hf_hub_download(name, file, revision=folder.name)
        hub_cache.record_absent(folder, [file for file in doubtful if file not in offered])
    return hub_cache.unfetched(name, folder)


def plan(name: str) -> Download:
    """Checks the model's size and settings. Fetches only its config. For an adapter, it plans the base too."""
    adapter = latest(Path(expanduser(name))) if isdir(expanduser(name)) else _whole_copy(name)
    if adapter is not None and (base := missing_base(adapter)):
        return _plan_base(base)
    download, adapter = _plan_one(name)
    if adapter is not None and (base := missing_base(adapter)):
        return replace(download, base=_plan_base(base))
    return download


def _plan_base(base: str) -> Download:
    try:
        download, adapter = _plan_one(base)
    except InputError as error:
        raise InputError("base_failed", base=base, reason=error) from error
    if adapter is not None:
        raise InputError("adapter_as_base", base=base)
    return download


def _plan_one(name: str) -> tuple[Download, Path | None]:
    """Also the folder of an adapter that comes without its base."""
    with asking_hub(name):
        copies = hub_cache.copies(name)
    name = (copies and hub_cache.id_of(copies[0])) or hub_cache.full_id(name)
    try:
        with asking_hub(name):
            info = HfApi().model_info(name, files_metadata=True, timeout=TIMEOUT)
    except InputError as error:
        if copies and (lacks := hub_cache.lacking(copies[0])) and error.cause in ("no_network", "hub_down"):
            raise InputError("partly_cached", model=name, files=", ".join(lacks), host=host()) from error
        raise
    offered = {file.rfilename: file.size or 0 for file in info.siblings or []}
    weights = _weight_files(name, offered)
    with asking_hub(name):
        wanted = [file for file in hub_cache.SMALL_FILES if file in offered] + weights
        sizes = {file: offered[file] or _size_of(name, file) for file in wanted}
        files.check_file_size(name, sum(sizes.values()))
        for file in weights:
            if isinstance(try_to_load_from_cache(name, file, revision=info.sha), str):
                sizes[file] = 0
        configs = [Path(hf_hub_download(name, file)) for file in ("config.json", adapters.CONFIG) if file in offered]
    download = Download(name, sizes, [file for file in hub_cache.SMALL_FILES if file not in offered])
    if adapters.CONFIG in offered:
        adapters.read_settings(configs[0].parent)
    if weights == [adapters.WEIGHTS]:
        return download, configs[0].parent
    if FORMAT_KEY not in files.read_json(configs[0]):
        pretrained.family_of(configs[0])
    return download, None


def _weight_files(name: str, offered: Collection[str]) -> list[str]:
    """The model's own come before its adapter's, so that a copy which stops between them is seen to be incomplete."""
    shards = [files.SHARD_INDEX, *sorted(each for each in offered if fnmatch(each, "model-*.safetensors"))]
    weights = [files.WEIGHTS] if files.WEIGHTS in offered else shards
    if adapters.CONFIG in offered:
        if adapters.WEIGHTS not in offered:
            raise InputError("no_adapter_weights", model=name)
        return [*(weights if weights[0] in offered and "config.json" in offered else []), adapters.WEIGHTS]
    if weights[0] not in offered:
        raise InputError("no_safetensors", model=name)
    if "config.json" not in offered:
        raise InputError("missing_file", path=f"{name}/config.json")
    return weights


def _size_of(name: str, file: str) -> int:
    """For a mirror whose list has no sizes."""
    size = get_hf_file_metadata(hf_hub_url(name, file), timeout=TIMEOUT).size
    if size is None:
        raise InputError("unknown_size", host=host(), file=file)
    return size
