import threading

from transformer.ui.right_of_way import RightOfWay


def a_pass(traffic, events):
    def run():
        with traffic.answering():
            traffic.give_way()
            events.append("pass")

    (thread := threading.Thread(target=run)).start()
    return thread


def test_a_pass_waits_for_a_quick_request():
    traffic, events = RightOfWay(seconds=60), []
    with traffic.answering():
        thread = a_pass(traffic, events)
        thread.join(0.1)
        events.append("click")
    thread.join()
    assert (events, traffic.deadlines) == (["click", "pass"], {})


def test_it_waits_neither_for_another_pass_nor_for_a_request_that_proves_slow():
    for seconds, runs_a_model in [(60, True), (0.01, False)]:
        traffic, events = RightOfWay(seconds), []
        with traffic.answering():
            if runs_a_model:
                traffic.give_way()
            a_pass(traffic, events).join(20)
            assert events == ["pass"]
