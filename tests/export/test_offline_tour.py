"""What the tour's file stores, against the screens that the server gives."""

import base64
import gzip
import json
import random
import re

import pytest

from tests.screens import Screen, as_sent
from transformer.embed.model_store import ServerModels
from transformer.errors import InputError
from transformer.export.offline_tour import document as take_home
from transformer.export.offline_tour import tour
from transformer.running.run import Run
from transformer.topics.walkthrough.protocol import Move
from transformer.topics.walkthrough.screen import screen
from transformer.topics.walkthrough.walk import Place, Walk
from transformer.ui.context import PageContext
from transformer.ui.url_state import UrlState


def stored_in(page):
    return json.loads(gzip.decompress(base64.b64decode(re.search(r'Glass.showTour\(.*, "(.*)"\);', page)[1])))


def in_words(pieces):
    return "".join(each if isinstance(each, str) else each[0 if isinstance(each, list) else "text"] for each in pieces)


@pytest.mark.parametrize("any_model", ["pocket", "bert", "t5", "qwen3"], indirect=True)
def test_every_stop_is_stored_with_the_apps_own_arithmetic(any_model, monkeypatch):
    monkeypatch.setattr(tour, "WORK_FOR_EXTRAS", 0)
    trace, draw = any_model.run("猫", "a" if any_model.config.decoder_layers else None), random.Random(0)
    stored = stored_in(take_home.document(trace, any_model, "zh"))
    walk = Walk(Place(), trace, any_model.config)
    for position in stored["stops"]:
        assert stored["screens"][position]["step"] == walk.place.step
        walk.act(Move(1))
    assert len(stored["stops"]) == len(walk.stops())

    for each in (each for each in stored["screens"] if each["cells"]):
        cell = draw.choice(list(each["cells"]))
        walk.go(each["step"], tuple(map(int, cell.split(","))))
        for walk.place.columns, (subject, value, pieces) in zip(
            (False, True), each["cells"][cell]["lines"], strict=True
        ):
            (line,) = as_sent(screen(walk, any_model.vocabulary, "zh").scene.arithmetic)
            assert (subject, value, in_words(pieces)) == (line["subject"], line["value"], in_words(line["pieces"]))


def test_what_does_not_fit_is_refused_by_its_cause(monkeypatch):
    def refusal(text):
        with pytest.raises(InputError) as raised:
            take_home.tour_page(PageContext(ServerModels(), Run("pocket", text), UrlState()))
        return str(raised.value)

    assert "33 tokens; the tour as a file takes up to 32" in refusal("猫" * 32)
    too_long = Screen("attention", model="pocket", text="猫" * 32)
    assert "takes up to 32" in too_long.words
    assert "tour.html" not in [button.get("file") for button in too_long.all("button")]
    monkeypatch.setattr(take_home, "MAX_MEGABYTES", 0.1)
    assert "the limit is 0.1 MB" in refusal("有")
    monkeypatch.setattr(tour, "MOST_WORK", 1000)
    assert "too much arithmetic" in refusal("有")
