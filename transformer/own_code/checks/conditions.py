"""What the experiments on leaks share: what to observe, and under which conditions to look again."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from torch import Tensor

from transformer.own_code.checks import outputs
from transformer.own_code.checks.inputs import Sentences
from transformer.own_code.checks.outputs import output_of
from transformer.own_code.checks.subject import Subject
from transformer.own_code.checks.trial import Setup, Trial
from transformer.own_code.findings import CannotCheck, Finding, Words
from transformer.own_code.recording.places import Place

TRAINED_SCORE = 30  # the scores of trained models reach this size


def first_finding(
    subject: Subject, experiment: Callable[[Setup], Finding | None], training: bool = False
) -> Iterator[Finding]:
    """Tries the module as it is. A fresh model can hide a leak that training would open, so it then tries harder."""
    setup = Setup(training=training)
    finding = experiment(setup)
    if not finding and subject.zero_parameters:
        with subject.zeros_filled():
            if finding := experiment(setup):
                finding.evidence.append(Words("with_zeros_filled"))
    if (
        not finding
        and (gains := gains_for_weak_masks(subject.first))
        and (finding := experiment(replace(setup, gains=gains)))
    ):
        finding.evidence.append(Words("with_larger_scores", size=TRAINED_SCORE))
    if finding:
        yield finding


def gains_for_weak_masks(first: Trial) -> dict[Place, float]:
    """For each attention that lowers some scores by a modest amount: how much its scores can still grow."""
    gains = {}
    for attention, wiring in zip(first.seen.attention, first.wirings, strict=True):
        largest = float((attention.scale * attention.q @ attention.k.mT).abs().max())
        is_weak = ((attention.bias < -5) & (attention.bias > -3 * TRAINED_SCORE)).any()
        if is_weak and wiring.product.place and 0 < largest < TRAINED_SCORE:
            gains[wiring.product.place] = TRAINED_SCORE / largest
    return gains


def masks_only_in_training(subject: Subject, causal: Sentences) -> bool:
    """Some decoders drop their causal mask in evaluation, because they then expect one token at a time."""

    def hides_the_future(trial: Trial) -> bool:
        biases = [trial.seen.attention[index].bias for index in subject.reading(causal)]
        return bool(biases) and all(bias.shape[-1] > 1 and (bias[..., 0, 1:] < -1e3).all() for bias in biases)

    if hides_the_future(subject.first):
        return False
    try:
        return hides_the_future(subject.run(setup=Setup(training=True)))
    except Exception:  # it may need targets in training
        return False


def require_finite(subject: Subject) -> None:
    subject.require_sentences()
    if output_of(subject.first).isnan().any():
        raise CannotCheck("not_finite")


def observed(subject: Subject, causal: Sentences) -> Callable[[Trial], Tensor]:
    """The output, if it has a vector for each token of the causal input. If not, what its attentions gave each."""
    output, batch, length = output_of(subject.first), causal.batch, causal.length
    if outputs.with_length(output, batch, length, least_features=2):
        return output_of
    attentions = subject.first.seen.attention
    fitting = [index for index in subject.reading(causal) if attentions[index].q.shape[::2] == (batch, length)]
    if fitting:
        return partial(outputs.blended, indices=fitting)
    if outputs.by_token(output, batch, length, least_features=2):  # the module adds or drops a token
        return output_of
    raise CannotCheck("no_token_axis")
