"""Sentences to try, for each family of models."""

from typing import NamedTuple


class Example(NamedTuple):
    text: str
    reference: str = ""  # a right translation, for comparing teacher forcing with free generation
    fails: bool = False


IT_AND_DOG = "The dog didn't go because it was too tired."
IT_AND_DOG_IN_CHINESE = "那只狗没有去，因为它太累了。"

EXAMPLES = {
    "glass": [
        Example("我有一只猫。", "I have got a cat."),
        Example("我妹妹有两只狗。", "My younger sister has two dogs."),
        Example("我们明天去图书馆。", "We are going to the library tomorrow."),
        Example("My brother is reading a book.", "我弟弟在看书。"),
        Example("The dog was too tired.", "那条狗太累了。"),
        Example("注意力机制改变了机器翻译。", "Attention changed machine translation.", fails=True),
    ],
    "bert": [Example(IT_AND_DOG), Example("The cat drank the [MASK]."), Example("我有一只[MASK]。")],
    "gpt2": [Example("The dog didn't go because it was"), Example("One, two, three, four,")],
    "t5": [Example("translate English to German: I have a cat.", "Ich habe eine Katze.")],
}
EXAMPLES["llama"] = EXAMPLES["gpt2"]


def example_of(text: str) -> Example | None:
    return next((example for family in EXAMPLES.values() for example in family if example.text == text), None)
