"""Does the module know where each token stands?"""

from collections.abc import Iterator

import torch
from torch import Tensor

from transformer.own_code.checks import outputs
from transformer.own_code.checks.conditions import observed, require_finite
from transformer.own_code.checks.inputs import Sentences
from transformer.own_code.checks.outputs import distance, output_of
from transformer.own_code.checks.subject import Subject
from transformer.own_code.checks.tables import table
from transformer.own_code.checks.trial import Trial
from transformer.own_code.findings import CannotCheck, Finding, Words
from transformer.own_code.recording.places import Place
from transformer.own_code.records import Attention


def ignores_order(subject: Subject) -> Iterator[Finding]:
    require_finite(subject)
    with_ids = [each for each in subject.sentences if each.lookups]
    if not with_ids:
        raise CannotCheck("no_ids")
    problems = []
    for tokens in with_ids:
        try:
            with subject.zeros_filled():  # a position table that starts at 0 will be learned
                finding = finding_for(subject, tokens)
        except CannotCheck as problem:
            problems.append(problem)
        else:
            yield from [finding] if finding else []
    if problems:
        raise problems[0]


def finding_for(subject: Subject, tokens: Sentences) -> Finding | None:
    """Two experiments must agree: the attentions cannot tell positions apart, and the output shows no sign of them."""
    sentence = int(tokens.real.sum(1).argmax())
    positions = tokens.real[sentence].nonzero()[:, 0]
    if len(positions) < 3 or len(tokens.choices) < 2:
        raise CannotCheck("too_short", name=tokens.name, least=3)

    def run_on(ids: Tensor) -> Trial:
        values = tokens.values.clone()
        values[sentence, positions.to(values.device)] = ids.to(values)
        return subject.run(tokens.holding(values))

    # One word, repeated. Without positions, every token is exactly like every other.
    repeated = run_on(tokens.choices[:1])
    indices = subject.reading(tokens)
    attentions = [repeated.seen.attention[index] for index in indices]
    fitting = [each for each in attentions if len(each.k) == tokens.batch and each.k.shape[2] - tokens.length in (0, 1)]
    if any(tells_apart(each, sentence, positions + each.k.shape[2] - tokens.length) for each in fitting):
        return None

    # A causal mask alone makes a swap matter, so there we ask whether the repeated word gives one output everywhere.
    is_causal = tokens is subject.causal or any(hides_the_future(each, sentence, positions) for each in fitting)
    if is_causal:
        values = observed(subject, tokens)(repeated)
        moved = spread_along_tokens(values, tokens, sentence, positions)
    else:
        words = tokens.choices[torch.arange(len(positions)) % len(tokens.choices)]
        values = output_of(run_on(words))
        swapped = output_of(run_on(words[[0, 2, 1, *range(3, len(words))]]))
        moved = effect_of_swap(values, swapped, tokens, sentence, positions[1:3])
    if moved.max() > 1e-3 * outputs.size_of(values):
        return None
    if not fitting or len(fitting) < len(attentions):
        raise CannotCheck("no_attention_over", name=tokens.name)

    first, second = positions[1:3].tolist()
    key = "order_repeated" if is_causal else "order_swapped"
    evidence = [Words(key, name=tokens.name, first=first, second=second, by=float(moved.max()))]
    keys = fitting[0].k[:, :, -tokens.length :].transpose(1, 2).flatten(2)[sentence, positions]
    caption = Words("table_order")
    picture = table(caption, keys, torch.tensor(True), "position", "feature", positions.tolist())
    return Finding("ignores_order", *where_tokens_enter(subject, tokens), evidence, picture)


def tells_apart(attention: Attention, sentence: int, positions: Tensor) -> bool:
    """Whether equal words get different keys or values, or a bias that depends on their distance."""
    for vectors in (attention.k, attention.v):
        vectors = vectors[sentence, :, positions]
        if distance(vectors, vectors[:, :1].expand_as(vectors)).max() > 1e-4 * outputs.size_of(vectors):
            return True
    bias = attention.bias[sentence][..., positions]
    highest = bias.amax(-1, keepdim=True)
    return bool(((highest - bias > 1e-5) & (highest - bias < 1e3) & (highest > -1e3)).any())


def hides_the_future(attention: Attention, sentence: int, positions: Tensor) -> bool:
    weights = attention.weights[sentence]
    return weights.shape[1] == weights.shape[2] and not weights[:, positions][..., positions].triu(1).any()


def spread_along_tokens(values: Tensor, tokens: Sentences, sentence: int, positions: Tensor) -> Tensor:
    """How much the outputs of one sentence differ from each other."""
    layouts = [each[sentence, positions] for each in outputs.vectors_by_token(values, tokens.batch, tokens.length, 2)]
    return min(distance(each, each[:1].expand_as(each)).max() for each in layouts)


def effect_of_swap(before: Tensor, after: Tensor, tokens: Sentences, sentence: int, pair: Tensor) -> Tensor:
    """How far the output moved. If it has a vector for each token, those two may have simply changed places."""
    effects = [distance(before, after).max()]
    layouts = (outputs.vectors_by_token(each, tokens.batch, tokens.length) for each in (before, after))
    for old, new in zip(*layouts, strict=True):
        back = new.clone()
        back[sentence, pair] = new[sentence, pair.flip(0)]
        effects.append(distance(old, back).max())
    return min(effects)


def where_tokens_enter(subject: Subject, tokens: Sentences) -> Place:
    """The embedding: positions are usually added on the next line."""
    ids = subject.first.lookups[tokens.lookups[0]].node
    steps = (step for step in subject.first.steps if ids in step.parents and step.has_fractions and len(step.shape) > 1)
    return next((step.place for step in steps if step.place and any(each.fixed for each in step.parents)), Place())
