"""A network with its vocabulary: it reads text, writes tokens, and records the pass."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor

from transformer.errors import InputError
from transformer.model.batch import Batch, pad
from transformer.model.config import Config
from transformer.model.network import Transformer, probabilities
from transformer.running import answers, attribution, batches, learning, patching
from transformer.running.answers import Answers, Target, Word
from transformer.running.decoding import GREEDY, MAX_BEAMS, Sampling, beam_search, require, sample
from transformer.running.notes import Note
from transformer.running.predictor import Predictor
from transformer.running.switches import Change, switches_of
from transformer.running.varying import read_out
from transformer.text.vocabulary import TokenizerOptions, Tokens, Vocabulary
from transformer.trace.recorder import Edits, Recorder, Step, Tape
from transformer.trace.trace import Trace, require_edited_steps
from transformer.trace.transcript import Transcript

MAX_TOKENS = 512
CONTINUATION_TOKENS = 12
UNTRAINED_TOKENS = 4
MAX_READINGS = 32


@dataclass(frozen=True, eq=False)
class Model:
    """A network and its vocabulary. Running it never changes it, so threads can share one."""

    name: str
    network: Transformer = field(repr=False)
    vocabulary: Vocabulary = field(repr=False)
    family: str = "glass"
    trained: bool = True
    folder: Path | None = None
    unused_parts: tuple[str, ...] = ()  # task heads in the checkpoint, such as a classifier
    snapshots: tuple[int, ...] = ()  # the training steps at which its folder keeps earlier weights
    notes: tuple[Note, ...] = ()

    @property
    def config(self) -> Config:
        return self.network.config

    @property
    def max_tokens(self) -> int:
        return min(MAX_TOKENS, self.config.max_positions)

    @cached_property
    def size(self) -> int:
        return sum(weight.numel() for weight in self.network.parameters())

    @cached_property
    def differentiable(self) -> learning.Differentiable:
        return learning.Differentiable(self.network)

    @cached_property
    def switches(self) -> dict[str, list[Change]]:
        """What can be switched off, read from a pass over one token."""
        source, target = ([0] if layers else [] for layers in (self.config.encoder_layers, self.config.decoder_layers))
        return switches_of(Trace(record(self.network, source, target, None)))

    @cached_property
    def _readings(self) -> Callable[[TokenizerOptions], "Model"]:
        return lru_cache(MAX_READINGS)(lambda way: replace(self, vocabulary=replace(self.vocabulary, reading=way)))

    def reading(self, way: TokenizerOptions) -> "Model":
        """The same network, reading its text in this way."""
        if way == self.vocabulary.reading:
            return self
        if way.control_tokens and self.vocabulary.with_controls is None:
            raise InputError("no_control_tokens", model=self.name)
        if way.chat and self.vocabulary.template is None:
            raise InputError("no_chat_template", model=self.name)
        if way.pair is not None and not isinstance(way.pair, str):
            raise InputError("not_text")
        if way.pair is not None and not self.vocabulary.reads_pairs:
            raise InputError("reads_no_pairs", model=self.name)
        return self._readings(way)

    def run(
        self,
        text: str,
        target: str | Sequence[int] | None = None,
        *,
        edits: Edits | None = None,
        temperature: float | None = None,
        top_k: int | None = None,
        top_p: float | None = None,
        seed: int = 0,
        beams: int = 1,
        max_new_tokens: int | None = None,
        backward: bool = False,
        control_tokens: bool = False,
        chat: bool = False,
        pair: str | None = None,
    ) -> Trace:
        """Generates (greedily by default) or takes `target`, then records one pass over all the tokens."""
        if temperature is None:
            temperature = 0 if top_k is None and top_p is None else 1
        sampling = Sampling(temperature, top_k, 1 if top_p is None else top_p, seed)
        require("beams", beams, 1, MAX_BEAMS, whole=True)
        if beams > 1 and sampling.temperature:
            raise InputError("beams_and_sampling")
        way = TokenizerOptions(control_tokens, chat, pair)
        reader = self if way == TokenizerOptions() else self.reading(way)
        return reader.record(text, target, edits, sampling, beams, max_new_tokens, backward=backward)

    def record(
        self,
        text: str,
        target: str | Sequence[int] | None,
        edits: Edits | None,
        sampling: Sampling,
        beams: int,
        limit: int | None = None,
        picks: Sequence[int] = (),
        backward: bool = False,
    ) -> Trace:
        if backward:
            self.require_backward()
        source, given = self.read(text)
        if target is None or (backward and not given):
            new = self.write(source, given, edits, sampling, beams, limit, picks)
        else:
            new = self.read_target(target, given)
        fed = self.fed(given, new)

        network, right = self.network, Tokens()
        if backward:
            if not given and target is None:
                target = self.chosen(source, record(network, source.ids, [], edits))
            scored = answers.next_tokens(given, new) if given else self.answers_in(source, target or [])
            network, right = self.differentiable.network, scored.tokens
            steps = self.differentiable.record(source.ids, fed.ids, edits, scored)
        else:
            steps = record(network, source.ids, fed.ids, edits)
        transcript = self.transcript(text, source, given, new, target is not None, steps)
        return self.trace(steps, network, [replace(transcript, answers=right)])

    def run_batch(
        self, texts: Iterable[str], targets: Iterable[Target | None] | None = None, training: bool = False
    ) -> Trace:
        """One padded pass over them all. `training` is BatchNorm's mode in that pass, and not while generating."""
        texts = batches.listed("texts", texts)
        wanted = [None] * len(texts) if targets is None else batches.listed("targets", targets)
        if not texts or len(wanted) != len(texts):
            raise InputError("texts_and_targets" if texts else "empty_batch", texts=len(texts), targets=len(wanted))
        batches.require_recordable(self.config, len(texts), 1)
        read = self.read_batch(texts)
        batches.require_recordable(self.config, len(texts), max(len(source or given) for source, given in read))
        new: dict[int, Tokens] = {}
        for row, target in enumerate(wanted):
            with _in_row("targets", row):
                new |= {} if target is None else {row: self.read_target(target, read[row][1])}
        free = [row for row, target in enumerate(wanted) if target is None]
        new.update(zip(free, self.write_batch([read[row] for row in free]), strict=True))

        sources = [source.ids for source, _ in read]
        fed = [self.fed(given, new[row]).ids for row, (_, given) in enumerate(read)]
        batches.require_recordable(self.config, len(texts), max(map(len, sources + fed)))
        network = batches.with_own_norms(self.network, training=True) if training else self.network
        steps = record_batch(network, pad(sources) if sources[0] else None, pad(fed) if fed[0] else None)
        transcripts = [
            self.transcript(text, *read[row], new[row], wanted[row] is not None, steps, row)
            for row, text in enumerate(texts)
        ]
        return self.trace(steps, network, transcripts)

    def fed(self, given: Tokens, new: Tokens) -> Tokens:
        """What the decoder reads: nothing follows an end token, so that is left out."""
        return given + (new[:-1] if new and new.ids[-1] in self.vocabulary.ends else new)

    def transcript(
        self, text: str, source: Tokens, given: Tokens, new: Tokens, forced: bool, steps: dict[str, Step], row: int = 0
    ) -> Transcript:
        fed, following = self.fed(given, new), (given + new)[1:]
        finished = len(fed) < len(given) + len(new)
        if fed and not finished and "probabilities" in steps:
            likeliest = steps["probabilities"].value[row, len(fed) - 1].argmax()
            following += self.vocabulary.tokens([int(likeliest)], fed.ids)
        output = self.spell(new.ids) if fed else self.fill_masks(source, steps, row)
        return Transcript(self.name, text, output, source, fed, following, len(given), forced and bool(fed), finished)

    def trace(self, steps: dict[str, Step], network: Transformer, transcripts: list[Transcript]) -> Trace:
        trace = Trace(steps, network, transcripts, self.vocabulary, partial(read_out, network))
        trace.model = self
        return trace

    def pass_over(self, text: str, written: Sequence[int]) -> Trace:
        """With these tokens written, and no more."""
        return self.record(text, None, None, GREEDY, 1, len(written), written)

    def attribute(
        self,
        text: str,
        target: Target | None = None,
        against: Word | None = None,
        *,
        points: int | None = None,
        pair: str | None = None,
    ) -> Tensor:
        """[decoder position, input token]: by Integrated Gradients, each one's part in ln p of what is written."""
        self.require_backward()
        if points is not None:
            require("points", points, 1, attribution.MAX_POINTS, whole=True)
        rival = None if against is None else self.one_token(against)
        trace = self.run(text, target if self.config.decoder_layers else None, pair=pair)
        tokens = attribution.explained_tokens(trace)
        if target is not None and not self.config.decoder_layers:
            positions, chosen = self.answers_in(trace.transcript.source, target)
            for position, token in zip(positions, chosen.ids, strict=True):
                tokens[position] = token
        return attribution.table(self.network, trace, tokens, rival, points)

    def patch(
        self,
        text: str,
        donor: str,
        steps: str | Sequence[str] | None = None,
        answer: Word | None = None,
        against: Word | None = None,
    ) -> pd.DataFrame:
        """Steps by positions or heads: how far the donor's vector moves the output, from the text's (0) to its (1)."""
        return patching.table(self.contrast(text, donor, answer, against), steps)

    def contrast(
        self, text: str, donor: str, answer: Word | None = None, against: Word | None = None
    ) -> patching.Contrast:
        """The two passes that patching compares. After a prompt, chosen answers are those of the very next token."""
        self.require_output()
        chosen = [self.one_token(each) for each in (answer, against) if each is not None]
        (source, given), (other_source, other_given) = self.read(text), self.read(donor)
        patching.require_equal_lengths(source or given, other_source or other_given)

        written: list[int] = []
        if given and source:
            outputs = self.write(source, given), self.write(other_source, other_given)
            written = patching.written_before(outputs[0].ids, outputs[1].ids, chosen)
        elif given and not chosen:
            room = self.room(source, given)
            written = patching.continued_alike(self.network, given.ids, other_given.ids, self.vocabulary.ends, room)
        shared = sorted({*self.answering(source)} & {*self.answering(other_source)})
        positions = [len(given) + len(written) - 1] if given else shared
        own, other = self.pass_over(text, written), self.pass_over(donor, written)
        return patching.contrast(self.network, own, other, positions, chosen)

    def one_token(self, word: Word) -> int:
        return answers.one_token(self.config, self.vocabulary, word)

    def answers_in(self, source: Tokens, target: Target) -> Answers:
        """A model with no decoder is scored at its masks, or on its label."""
        positions = self.answering(source)
        if not positions:
            raise InputError("no_mask_to_score", model=self.name)
        right = answers.tokens_of(self.config, self.vocabulary, target)
        if self.config.classes and isinstance(target, str):  # a tagger is scored on that label at every token
            right = self.vocabulary.outputs.tokens(right.ids * len(positions))
        if len(right) != len(positions):
            raise InputError("masks_and_target", masks=len(positions), count=len(right))
        return Answers(positions, right)

    def require_output(self) -> None:
        if self.network.output is None:
            raise InputError("no_output_layer", model=self.name)
        if self.config.gives_one_score:
            raise InputError("one_score", model=self.name)

    def require_backward(self) -> None:
        self.require_output()
        if self.size > learning.MAX_BACKWARD_PARAMETERS:
            limit = learning.MAX_BACKWARD_PARAMETERS
            raise InputError("too_large_for_backward", model=self.name, count=self.size, limit=limit)

    def after_step(self, trace: Trace, learning_rate: float) -> "Model":
        """A new model, after one step of plain gradient descent on a trace made with `backward=True`."""
        require("learning_rate", learning_rate, 0, learning.MAX_LEARNING_RATE)
        return replace(self, network=learning.descended(self.network, trace, learning_rate), folder=None, snapshots=())

    def read(self, text: str) -> tuple[Tokens, Tokens]:
        """The encoder's tokens, and those that the decoder starts from."""
        if isinstance(text, list | tuple):
            raise InputError("one_text")
        tokens = self.within_limit(self.vocabulary.encode(text))
        if not self.config.encoder_layers:
            return Tokens(), tokens
        start = self.vocabulary.start
        return tokens, self.vocabulary.tokens([start]) if self.config.decoder_layers and start is not None else Tokens()

    def read_batch(self, texts: Sequence[str]) -> list[tuple[Tokens, Tokens]]:
        read = []
        for row, text in enumerate(texts):
            with _in_row("texts", row):
                read.append(self.read(text))
        return read

    def read_target(self, target: str | Sequence[int], given: Tokens) -> Tokens:
        if not self.config.decoder_layers:
            raise InputError("no_decoder", model=self.name)
        new = answers.tokens_of(self.config, self.vocabulary, target, given.ids)
        ended = bool(new) and new.ids[-1] in self.vocabulary.ends
        self.within_limit(self.fed(given, new))
        return (
            new + self.vocabulary.tokens(self.vocabulary.ends[:1]) if self.config.encoder_layers and not ended else new
        )

    def within_limit(self, tokens: Tokens) -> Tokens:
        if len(tokens) > self.max_tokens:
            raise InputError("too_many_tokens", count=len(tokens), limit=self.max_tokens, model=self.name)
        return tokens

    def room(self, source: Tokens, given: Tokens) -> int:
        """How many tokens to generate at most."""
        usual = 2 * len(source) + 10 if source else CONTINUATION_TOKENS
        return min(usual if self.trained else UNTRAINED_TOKENS, self.max_tokens - len(given))

    @torch.inference_mode()
    def write(
        self,
        source: Tokens,
        given: Tokens,
        edits: Edits | None = None,
        sampling: Sampling = GREEDY,
        beams: int = 1,
        limit: int | None = None,
        picks: Sequence[int] = (),
    ) -> Tokens:
        """The tokens after `given`: `picks` first, and then the model's own."""
        if not given or self.network.output is None:
            return Tokens()
        limit = self.room(source, given) if limit is None else limit
        require("max_new_tokens", limit, 0, self.max_tokens - len(given), whole=True)
        new, ends = list(picks[:limit]), self.vocabulary.ends
        if not (new and new[-1] in ends):
            predict, prefix = Predictor(self.network, source.ids, edits), given.ids + new
            if beams > 1:
                new += beam_search(predict.many, prefix, ends, limit - len(new), beams).best.tokens
            else:
                new += sample(predict, prefix, ends, limit - len(new), sampling)
        return self.vocabulary.tokens(new, given.ids)

    def write_batch(self, read: Sequence[tuple[Tokens, Tokens]]) -> list[Tokens]:
        """What `write` gives for each, greedily, but computed in batches."""
        if not self.config.decoder_layers or self.network.output is None:
            return [Tokens() for _ in read]
        prompts = [batches.Prompt(source.ids, given.ids, self.room(source, given)) for source, given in read]
        written = batches.greedy(self.network, prompts, self.vocabulary.ends)
        return [self.vocabulary.tokens(new, prompt.given) for new, prompt in zip(written, prompts, strict=True)]

    def translate(self, text: str) -> str:
        """The greedy output, with nothing recorded."""
        return self.spell(self.write(*self.read(text)).ids)

    def translate_batch(self, texts: Iterable[str]) -> list[str]:
        return [self.spell(new.ids) for new in self.write_batch(self.read_batch(batches.listed("texts", texts)))]

    def spell(self, ids: Sequence[int]) -> str:
        """A continuation keeps its leading space, so that it can be joined to its prompt."""
        text = self.vocabulary.outputs.decode(ids)
        return text.strip() if self.config.encoder_layers else text

    def fill_masks(self, source: Tokens, steps: dict[str, Step], row: int = 0) -> str:
        if self.config.gives_one_score:
            return f"{steps['logits'].value[row].item():.4f}"
        return self.spell(self.chosen(source, steps, row)) if "logits" in steps else ""

    def chosen(self, source: Tokens, steps: dict[str, Step], row: int = 0) -> list[int]:
        return steps["logits"].value[row, self.answering(source)].argmax(dim=-1).tolist()

    def answering(self, source: Tokens) -> list[int]:
        """Where a model with no decoder gives its answer: at its masks; a classifier at the first token; a tagger at
        each token of the text.
        """
        if self.config.output == "tagger":
            return [position for position, is_control in enumerate(source.control) if not is_control]
        masks = [position for position, token in enumerate(source.ids) if token == self.vocabulary.mask]
        return [0] if self.config.classes else masks


@contextmanager
def _in_row(name: str, row: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError("in_batch", name=name, row=row, reason=error) from error


def record(network: Transformer, source: Sequence[int], target: Sequence[int], edits: Edits | None) -> dict[str, Step]:
    return record_batch(network, pad([source]) if source else None, pad([target]) if target else None, edits)


@torch.no_grad()
def record_batch(
    network: Transformer, source: Batch | None, target: Batch | None, edits: Edits | None = None
) -> dict[str, Step]:
    tape = Tape(edits)
    last = network(source, target, Recorder(tape))
    if network.output is not None and not network.config.gives_one_score:
        probabilities(last, Recorder(tape))
    require_edited_steps(tape)
    return tape.steps
