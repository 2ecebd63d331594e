"""What the cache of `huggingface_hub` holds of a model. Other tools share it, and may have fetched only some files."""

import re
from contextlib import suppress
from pathlib import Path

from huggingface_hub import constants, errors, get_cached_repo_tree, try_to_load_from_cache

from transformer.checkpoints import adapters, files
from transformer.errors import InputError

# Besides the weights, these decide what a model reads and writes.
SMALL_FILES = (
    "config.json", adapters.CONFIG, "generation_config.json", "tokenizer_config.json", "tokenizer.json", "vocab.txt",
    "vocab.json", "merges.txt", "added_tokens.json", "special_tokens_map.json", "chat_template.jinja",
)  # fmt: skip

# The first models on the Hub had no owner, and their short ids still lead to them.
_OWNERS = {
    r"bert-(base|large)-.+": "google-bert",
    r"distil(bert-base-.+|gpt2|roberta-base)": "distilbert",
    r"roberta-(base|large|large-mnli)|xlm-roberta-.+": "FacebookAI",
    r"gpt2(-medium|-large|-xl)?": "openai-community",
    r"t5-(small|base|large|3b|11b)": "google-t5",
}


def full_id(name: str) -> str:
    owners = [owner for pattern, owner in _OWNERS.items() if "/" not in name and re.fullmatch(pattern, name)]
    return f"{owners[0]}/{name}" if owners else name


def copies(name: str) -> list[Path]:
    """The model's folders, under its full id and its short one. They may be incomplete."""
    short = name.rpartition("/")[2]
    names = dict.fromkeys([full_id(name), short] if full_id(short) == full_id(name) else [name])
    found = (try_to_load_from_cache(each, file) for each in names for file in ("config.json", adapters.CONFIG))
    return list(dict.fromkeys(Path(path).parent for path in found if isinstance(path, str)))


def id_of(folder: Path) -> str | None:
    """The model's id, if the folder is in the cache: models--owner--name/snapshots/commit."""
    repository = folder.resolve().parent.parent
    if repository.parent != Path(constants.HF_HUB_CACHE).resolve() or folder.resolve().parent.name != "snapshots":
        return None
    return repository.name.removeprefix("models--").replace("--", "/")


def listing(name: str, commit: str) -> set[str] | None:
    """The revision's files, if the cache has their list."""
    with suppress(errors.CachedRepoTreeNotFoundError):
        return {file.path for file in get_cached_repo_tree(name, revision=commit)}
    return None


def unfetched(name: str, folder: Path) -> list[str]:
    """The small files that could change the result, are not in the folder, and are not known not to exist."""
    needless: set[str] = set()
    if (folder / "tokenizer.json").is_file():
        needless |= {"vocab.txt", "vocab.json", "merges.txt"}
    if "added_tokens_decoder" in files.optional_json(folder / "tokenizer_config.json"):
        needless |= {"added_tokens.json", "special_tokens_map.json"}
    listed = listing(name, folder.name)
    return [
        file
        for file in SMALL_FILES
        if file not in needless
        and (listed is None or file in listed)
        and try_to_load_from_cache(name, file, revision=folder.name) is None
    ]


def lacking(folder: Path) -> list[str]:
    """The files without which this copy is not opened.

    They include a tokenizer's settings that merely may exist, because nearly every model has them.
    """
    name, is_adapter = id_of(folder), (folder / adapters.CONFIG).is_file()
    assert name is not None
    is_listed = listing(name, folder.name) is not None
    lacks = [file for file in unfetched(name, folder) if is_listed or file == "tokenizer_config.json"]
    if is_adapter and not (folder / adapters.WEIGHTS).is_file():
        lacks.append(adapters.WEIGHTS)
    if is_adapter and not files.has_weights(folder):
        return lacks
    try:
        lacks += [path.name for path in files.weight_files(folder) if not path.is_file()]
    except InputError:
        lacks.append(files.WEIGHTS)
    return list(dict.fromkeys(lacks if files.has_tokenizer(folder) else [*lacks, "tokenizer.json"]))


def record_absent(folder: Path, absent: list[str]) -> None:
    """In the cache's own documented way, so that the copy is known to be complete with no network."""
    marks = folder.parent.parent / ".no_exist" / folder.name
    for file in absent:
        marks.mkdir(parents=True, exist_ok=True)
        (marks / file).touch()
