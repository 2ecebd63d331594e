"""Finds a model on the Hugging Face Hub, says what it would cost, and downloads it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, errors, hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from transformer.checkpoints import files, pretrained
from transformer.checkpoints.folder import FORMAT_KEY
from transformer.errors import InputError

# In the order of download: once the weights are in the cache, so is everything else.
_TEXT_FILES = [
    "config.json", "generation_config.json", "tokenizer_config.json", "tokenizer.json", "vocab.txt", "vocab.json",
    "merges.txt",
]  # fmt: skip


@dataclass(frozen=True)
class Download:
    name: str
    sizes: dict[str, int]  # bytes, by file

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


@contextmanager
def _asking_hub(name: str) -> Iterator[None]:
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
        cause = "unknown_model" if status in (401, 404) else "hub_refused"
        raise InputError(cause, model=name, status=status) from error
    except Exception as error:  # the Hub's client has changed HTTP libraries, and so the types of their errors
        raise InputError("no_network", model=name, reason=error) from error


def downloaded(name: str) -> Path | None:
    """The model's folder in the local cache, if it is complete. Uses no network."""
    with _asking_hub(name):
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
    with _asking_hub(name):
        info = HfApi().model_info(name, files_metadata=True, timeout=20)
        offered = {file.rfilename: file.size or 0 for file in info.siblings or []}
        shards = [files.SHARD_INDEX, *sorted(each for each in offered if fnmatch(each, "model-*.safetensors"))]
        weights = [files.WEIGHTS] if files.WEIGHTS in offered else shards
        if weights[0] not in offered:
            raise InputError("no_safetensors", model=name)
        if "config.json" not in offered:
            raise InputError("missing_file", path=f"{name}/config.json")
        download = Download(name, {each: offered[each] for each in _TEXT_FILES + weights if each in offered})
        files.check_file_size(name, download.size)
        config = Path(hf_hub_download(name, "config.json"))
    if FORMAT_KEY not in files.read_json(config):
        pretrained.outline(config)
    return download


class _Progress(tqdm):  # type: ignore[type-arg]
    """A bar that draws nothing, and reports the bytes received."""

    def __init__(self, report: Callable[[int], object], before: int, **options: Any) -> None:
        super().__init__(disable=True)
        self.report, self.received = report, before + options.get("initial", 0)

    def update(self, n: float | None = 1) -> None:
        self.received += n or 0
        self.report(int(self.received))


def fetch(download: Download, report: Callable[[int], object]) -> Path:
    """Downloads the files, reporting the bytes received so far, and returns their folder."""
    done = 0
    with _asking_hub(download.name):
        for file, size in download.sizes.items():
            bar: Any = partial(_Progress, report=report, before=done)
            folder = Path(hf_hub_download(download.name, file, tqdm_class=bar)).parent
            done += size
            report(done)
    return folder
