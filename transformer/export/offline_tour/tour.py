"""Which screens a file holds: every stop, all that its digits lead to, and then as much more as is quick to make."""

from collections.abc import Iterable
from itertools import product

from transformer.catalogue import phrase
from transformer.errors import InputError
from transformer.export.offline_tour.protocol import Refusals, SavedTour
from transformer.export.offline_tour.screen import Spot, StoredScreen, after, spot_of
from transformer.running.model import Model
from transformer.topics.walkthrough.protocol import ChooseHead, ChooseWritten, Seek
from transformer.topics.walkthrough.walk import Place, Walk
from transformer.trace.trace import Trace
from transformer.ui import naming
from transformer.ui.protocol import Credit

# In operands read, and not in seconds, so that a sentence always gives the same file.
MOST_WORK = 5_000_000
WORK_FOR_EXTRAS = 1_700_000


class StoredTour:
    def __init__(self, trace: Trace, model: Model, language: str) -> None:
        self.trace, self.model, self.language = trace, model, language
        self.screens: dict[Spot, StoredScreen] = {}
        self.stops = [Walk(Place(), trace, model.config)]
        for position in range(1, len(self.stops[0].stops())):
            self.stops.append(after(self.stops[-1], Seek(position)))

        self.work_left = MOST_WORK
        if not all(map(self.add, self.stops)):
            raise InputError("too_much_to_take_home", model=model.name)
        self.work_left = WORK_FOR_EXTRAS
        self.add_extras()

    def add_extras(self) -> None:
        """First what the tour invites a student to try: a second head's keys, any cell, every attention map."""
        at_stops = [self.screens[spot_of(stop)] for stop in self.stops]
        with_heads = [stop for stop in self.stops if spot_of(stop).head is not None]
        heads = range(self.model.config.heads)

        self.add_while_affordable(
            after(stop, ChooseHead(head=int(spot_of(stop).head == 0)))
            for stop in with_heads
            if stop.stops()[stop.place.step] == "tour.k"
        )
        self.add_cells(each for each in at_stops if each.work_of_cells < WORK_FOR_EXTRAS / 3)
        self.add_while_affordable(
            after(stop, ChooseHead(layer, head))
            for stop in with_heads
            if stop.address.role == "weights"
            for layer, head in product(range(stop.layers), heads)
        )
        self.add_cells(at_stops)
        for each in sorted(at_stops, key=lambda each: each.work_of_findings):
            each.with_findings = self.spend(each.work_of_findings)
        self.add_while_affordable(walk for each in at_stops for walk in each.behind_operands())
        self.add_while_affordable(after(stop, ChooseHead(head=head)) for head in heads for stop in with_heads)

    def add_cells(self, screens: Iterable[StoredScreen]) -> None:
        """Those that show only a colour."""
        for each in screens:
            each.with_every_cell = each.with_every_cell or self.spend(each.work_of_cells)

    def add_while_affordable(self, walks: Iterable[Walk]) -> None:
        all(map(self.add, walks))

    def add(self, first: Walk) -> bool:
        """A screen comes with all those that its digits lead to, or not at all."""
        new: dict[Spot, StoredScreen] = {}
        waiting, work = [first], 0
        if first.place.step == naming.NEXT_WORD:
            waiting = [after(first, ChooseWritten(position)) for position in range(len(self.trace.target_ids))]
        while waiting and work <= self.work_left:
            spot = spot_of(walk := waiting.pop(0))
            if spot not in self.screens and spot not in new:
                new[spot] = StoredScreen(walk, self.model.vocabulary, self.language)
                waiting += new[spot].behind_digits()
                work += new[spot].work
        if is_affordable := self.spend(work):
            self.screens |= new
        return is_affordable

    def spend(self, work: int) -> bool:
        if is_affordable := work <= self.work_left:
            self.work_left -= work
        return is_affordable

    def saved(self, credit: Credit) -> SavedTour:
        spots, names = list(self.screens), [*self.trace, *self.trace.parameters]
        return SavedTour(
            screens=[each.saved() for each in self.screens.values()],
            stops=[spots.index(spot_of(stop)) for stop in self.stops],
            colours={name: colour for name in names if (colour := naming.colour(self.trace, name))},
            parameters=list(self.trace.parameters),
            credit=credit,
            pencil=not self.model.trained,
            words=Refusals(*(phrase(f"offline_tour.{key}", self.language) for key in Refusals.__struct_fields__)),
        )
