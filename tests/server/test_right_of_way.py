import threading

import pytest

from transformer.ui.right_of_way import FEW_MODULES, RightOfWay


def run_modules(traffic, count):
    for _ in range(count):
        traffic.give_way()


def another_request(traffic, events, modules):
    def run():
        with traffic.answering():
            run_modules(traffic, modules)
            events.append("other")

    (thread := threading.Thread(target=run, daemon=True)).start()
    return thread


@pytest.mark.parametrize("modules", [0, 100], ids=["a click", "a pass"])
def test_a_pass_waits_for(modules):
    traffic, events = RightOfWay(patience=60, turn=60), []
    with traffic.answering():
        run_modules(traffic, modules)
        threads = [another_request(traffic, events, 100) for _ in range(3)]
        threads[0].join(0.1)
        events.append("first")
    for thread in threads:
        thread.join(20)
    assert events == ["first", "other", "other", "other"]
    assert not (traffic.quick or traffic.waiting)


@pytest.mark.parametrize(
    ("seconds", "own", "other"),
    [(60, 100, FEW_MODULES), (0.01, 0, 100), (0.01, 100, 100)],
    ids=["a click for a pass", "a pass for a slow click", "a pass for a stuck one"],
)
def test_it_does_not_wait(seconds, own, other):
    traffic, events = RightOfWay(seconds, seconds), []
    with traffic.answering():
        run_modules(traffic, own)
        another_request(traffic, events, other).join(20)
        assert events == ["other"]
