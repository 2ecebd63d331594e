"""Writes pairs/patterns.tsv from patterns.toml, and keeps the corpus out of every file in pairs/.

It takes out each pair that a training file has, and each that shares a sentence with a held-out file:

    python data/expand.py --training train.txt more.txt --held-out valid.txt test.txt
"""

import argparse
import random
import re
import tomllib
from pathlib import Path

from transformer.text.spelling import simplified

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


def main(training_files: list[Path], held_out_files: list[Path]) -> None:
    source = tomllib.loads((HERE / "patterns.toml").read_text(encoding="utf-8"))
    generator = random.Random(0)
    filled = [
        fill(each, source["lists"], generator) for each, times in source["patterns"].items() for _ in range(times)
    ]
    (HERE / "pairs" / "patterns.tsv").write_text("\n".join(filled), encoding="utf-8")

    held_out = {sentence for file in held_out_files for line in lines(file) for sentence in sentences(line)}
    known = {simplified("\t".join(line.split("\t")[:2])) for file in training_files for line in lines(file)}
    for path in sorted((HERE / "pairs").glob("*.tsv")):
        kept = [line for line in dict.fromkeys(lines(path)) if line not in known and not sentences(line) & held_out]
        path.write_text("\n".join(kept) + "\n", encoding="utf-8")
        print(path.name, len(kept))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--training", "--held-out"):
        parser.add_argument(option, type=Path, nargs="+", required=True)
    given = parser.parse_args()
    main(given.training, given.held_out)
