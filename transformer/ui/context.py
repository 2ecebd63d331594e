"""All that one screen is made from: a run, the page's parameters, and the actions still to be applied to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from transformer.analysis.teaching import FineTunedModel
from transformer.catalogue import phrase
from transformer.running.model import Model
from transformer.running.run import Run, Weights
from transformer.trace.trace import Trace
from transformer.ui.protocol import Action, Nudge, Poll
from transformer.ui.url_state import UrlState

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class ModelStore(Protocol):
    """The models that a visitor may use, and a memory for what has been worked out with them."""

    def names(self) -> list[str]: ...

    def model(self, name: str) -> Model: ...

    def fine_tuned(self, weights: Weights) -> FineTunedModel: ...

    def trace(self, run: Run) -> Trace: ...

    def remembered(self, key: Any, compute: Callable[[], Result], runs_a_model: bool = False) -> Result: ...


@dataclass
class PageContext:
    models: ModelStore
    run: Run
    params: UrlState
    language: str = "en"
    actions: Sequence[Action] = field(default_factory=list)
    carried: Run | None = None  # the run as it arrived, where the page starts from the plain one
    runs: bool = True  # false when the text cannot run; the bar says why
    counts_steps: bool = False  # the page itself does, and a new badge would move its button from under the pointer
    poll: Poll | None = None
    prefetch: Action | None = None  # the likeliest next action, whose screen is fetched in advance

    @property
    def model(self) -> Model:
        return self.models.fine_tuned(self.run.weights).model

    @property
    def trace(self) -> Trace:
        return self.models.trace(self.run)

    @property
    def fingerprint(self) -> str:
        return sha256(repr(self.run).encode()).hexdigest()[:12]

    def say(self, key: str, /, **values: object) -> str:
        return phrase(key, self.language, **values)

    def actions_to(self, view: str) -> list[Action]:
        return [action for action in self.actions if action.to == view]

    def poll_again(self, view: str, waiting: bool = False) -> None:
        """Has the browser send `view` a nudge when it is idle: the way a long job is done in pieces."""
        self.poll = Poll(Nudge(to=view), 1000 if waiting else 0)

    def once(
        self, function: Callable[Arguments, Result], *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Result:
        """`function(…)`, worked out once for all visitors. The arguments must be hashable."""
        key, runs_a_model = (function, *arguments, *options.items()), any(isinstance(each, Model) for each in arguments)
        return self.models.remembered(key, lambda: function(*arguments, **options), runs_a_model)

    def once_a_run(
        self,
        function: Callable[Concatenate[Trace, Arguments], Result],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result:
        """Likewise `function(trace, …)`, without keeping the trace alive."""
        key = (function, self.model, self.run, *arguments, *options.items())
        return self.models.remembered(key, lambda: function(self.trace, *arguments, **options))
