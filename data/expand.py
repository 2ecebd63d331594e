"""Writes pairs/patterns.tsv from patterns.toml, and takes held-out sentences out of every file in pairs/.

python data/expand.py valid.txt test.txt
"""

import random
import re
import sys
import tomllib
from pathlib import Path

from transformer.spelling import simplified

HERE = Path(__file__).parent
SLOT = re.compile(r"\{(.+?)\}")


def fill(pattern: str, lists: dict[str, str], generator: random.Random) -> str:
    def draw(slot: str) -> list[str]:
        if "-" in slot:
            return [str(generator.randint(*map(int, slot.split("-"))))] * 2
        return generator.choice(lists[slot.rstrip("2")].split()).replace("_", " ").split("|")

    english, chinese = pattern.split("|")
    for slot in SLOT.findall(english):
        first, second = draw(slot)
        english, chinese = english.replace(f"{{{slot}}}", first), chinese.replace(f"{{{slot}}}", second)
    return f"{english}\t{chinese}"


def sentences(line: str) -> set[str]:
    """Both sides of a pair, without regard to case, punctuation or script variant."""
    return {re.sub(r"\W", "", simplified(side).casefold()) for side in line.split("\t")[:2]}


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def main(held_out_files: list[str]) -> None:
    source = tomllib.loads((HERE / "patterns.toml").read_text(encoding="utf-8"))
    generator = random.Random(0)
    filled = [
        fill(each, source["lists"], generator) for each, times in source["patterns"].items() for _ in range(times)
    ]
    (HERE / "pairs" / "patterns.tsv").write_text("\n".join(filled), encoding="utf-8")

    held_out = {sentence for file in held_out_files for line in lines(Path(file)) for sentence in sentences(line)}
    for path in sorted((HERE / "pairs").glob("*.tsv")):
        kept = [line for line in dict.fromkeys(lines(path)) if line and not sentences(line) & held_out]
        path.write_text("\n".join(kept) + "\n", encoding="utf-8")
        print(path.name, len(kept))


if __name__ == "__main__":
    main(sys.argv[1:])
