"""Finds a model on the Hugging Face Hub, and says what it would cost."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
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

from transformer.checkpoints import files, pretrained
from transformer.checkpoints.folder import FORMAT_KEY
from transformer.errors import InputError

# In the order of download: once the weights are in the cache, so is everything else.
_TEXT_FILES = [
    "config.json", "generation_config.json", "tokenizer_config.json", "tokenizer.json", "vocab.txt", "vocab.json",
    "merges.txt", "added_tokens.json", "special_tokens_map.json", "chat_template.jinja",
]  # fmt: skip


@dataclass(frozen=True)
class Download:
    name: str
    sizes: dict[str, int]  # bytes, by file

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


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


@contextmanager
def asking_hub(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except errors.GatedRepoError as error:
        raise InputError("gated_model", model=name) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise InputError("unknown_model", model=name) from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        cause = "unknown_model" if status in (401, 404) else "hub_refused" if status < 429 else "hub_down"
        raise InputError(cause, model=name, status=status, host=host()) from error
    except Exception as error:  # the Hub's client has changed HTTP libraries, and so the types of their errors
        raise InputError("no_network", model=name, host=host(), reason=error) from error


def downloaded(name: str) -> Path | None:
    """The model's folder in the local cache, if it is complete. Uses no network."""
    with asking_hub(name):
        config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    try:
        complete = all(path.is_file() for path in files.weight_files(folder))
    except InputError:
        return None
    has_tokenizer = any((folder / each).is_file() for each in ("tokenizer.json", "vocab.txt", "vocab.json"))
    return folder if complete and has_tokenizer else None


def plan(name: str) -> Download:
    """Checks the model's size and settings. Fetches only its config.json."""
    with asking_hub(name):
        info = HfApi().model_info(name, files_metadata=True, timeout=20)
        offered = {file.rfilename: file.size or 0 for file in info.siblings or []}
        shards = [files.SHARD_INDEX, *sorted(each for each in offered if fnmatch(each, "model-*.safetensors"))]
        weights = [files.WEIGHTS] if files.WEIGHTS in offered else shards
        if weights[0] not in offered:
            raise InputError("no_safetensors", model=name)
        if "config.json" not in offered:
            raise InputError("missing_file", path=f"{name}/config.json")
        download = Download(
            name, {each: offered[each] or _size_of(name, each) for each in _TEXT_FILES + weights if each in offered}
        )
        files.check_file_size(name, download.size)
        config = Path(hf_hub_download(name, "config.json"))
    if FORMAT_KEY not in files.read_json(config):
        pretrained.family_of(config)
    return download


def _size_of(name: str, file: str) -> int:
    """For a mirror whose list has no sizes."""
    size = get_hf_file_metadata(hf_hub_url(name, file), timeout=20).size
    if size is None:
        raise InputError("unknown_size", host=host(), file=file)
    return size
