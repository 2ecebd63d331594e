"""Sentences to try, for each kind of model."""

from typing import NamedTuple

from transformer.running.model import Model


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
        Example("我们明天去图书馆。", "We will go to the library tomorrow."),
        Example("My brother is reading a book.", "我弟弟在看书。"),
        Example("The dog was too tired.", "那条狗太累了。"),
        Example("长城非常壮观。", "The Great Wall is very impressive.", fails=True),
    ],
    "masks": [Example(IT_AND_DOG), Example("The cat drank the [MASK]."), Example("我有一只[MASK]。")],
    "labels": [Example("This film is not bad at all."), Example("I wanted to like it, but I fell asleep.")],
    "tags": [Example("Anna flew from Berlin to New York.")],
    "score": [Example("How many people live in Berlin?")],
    "prompts": [Example("The dog didn't go because it was"), Example("One, two, three, four,")],
    "tasks": [Example("translate English to German: I have a cat.", "Ich habe eine Katze.")],
}


def examples_for(model: Model) -> list[Example]:
    """By what it does, whatever its family."""
    config, vocabulary = model.config, model.vocabulary
    if config.output == "tagger" or config.gives_one_score:
        return EXAMPLES["score" if config.gives_one_score else "tags"]
    if model.family == "glass" or config.classes:
        return EXAMPLES["labels" if config.classes else "glass"]
    if config.decoder_layers:
        return EXAMPLES["tasks" if config.encoder_layers else "prompts"]
    if vocabulary.mask is None:
        return EXAMPLES["masks"][:1]
    return [Example(each.text.replace("[MASK]", vocabulary.special[vocabulary.mask])) for each in EXAMPLES["masks"]]


def example_of(text: str) -> Example | None:
    return next(
        (
            example
            for family in EXAMPLES.values()
            for example in family
            if example.text == text.replace("<mask>", "[MASK]")
        ),
        None,
    )
