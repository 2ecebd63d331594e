"""Work in progress is shared, and large work waits its turn."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait

from transformer.embed import fine_tuned_cache, result_cache, view
from transformer.embed.show_arguments import view_of
from transformer.embed.turns import AT_THE_MODEL, Turns
from transformer.running.run import GradientStep


def all_at_once(work, count=8):
    barrier = threading.Barrier(count)
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(lambda number: (barrier.wait(), work(number))[1], range(count)))


def test_a_result_is_computed_once_however_many_ask():
    cache, calls = result_cache.ResultCache(1000, 10), []

    def compute():
        calls.append(time.sleep(0.05))
        return "result"

    assert (all_at_once(lambda _: cache.get(("key",), compute)), len(calls)) == (["result"] * 8, 1)


def test_forty_students_each_pay_for_one_step_and_a_shared_model_is_made_once(model, monkeypatch):
    taken = []
    monkeypatch.setattr(fine_tuned_cache, "taught", lambda before, step: taken.append(time.sleep(0.001)) or before)
    cache = fine_tuned_cache.FineTunedCache(fine_tuned_cache.MAX_BYTES, fine_tuned_cache.MAX_MODELS)
    for count in (1, 2, 3):
        for student in range(40):
            cache.after(model, None, (GradientStep("猫", str(student), 0.01),) * count)
    assert len(taken) == 3 * 40
    all_at_once(lambda _: cache.after(model, None, (GradientStep("猫", "shared", 0.01),) * 20))
    assert len(taken) == 3 * 40 + 20


def test_requests_queue_to_run_a_model_and_a_long_turn_lapses():
    def most_at_once(queue):
        inside = set()

        def request(number):
            with queue.request():
                queue.wait()
                queue.wait()  # a second pass of the same request keeps its turn
                inside.add(number)
                time.sleep(0.05)
                count = len(inside)
                inside.remove(number)
            return count

        return max(all_at_once(request))

    assert most_at_once(Turns(seconds=60)) == 1
    assert most_at_once(Turns(seconds=0)) > 1


def test_a_request_that_runs_no_model_passes_the_queue(monkeypatch):
    monkeypatch.setattr(AT_THE_MODEL, "_seconds", 60)

    def screen(text):
        request = json.dumps({"kind": "screen", "page": "attention", "run": {"text": text}})
        return view_of("course", {}, None).reply(request, "en")

    screen("我在排队。")
    with ThreadPoolExecutor(2) as pool:
        with AT_THE_MODEL.request():
            AT_THE_MODEL.wait()
            new = pool.submit(screen, "你也在排队。")
            assert pool.submit(screen, "我在排队。").result(timeout=30)
            assert not wait([new], timeout=0.5).done
        assert new.result(timeout=30)


def test_long_texts_are_answered_one_at_a_time_and_short_ones_together(monkeypatch):
    inside, most = set(), []

    def respond(*_):
        inside.add(threading.get_ident())
        time.sleep(0.05)
        most.append(len(inside))
        inside.remove(threading.get_ident())

    monkeypatch.setattr(view, "respond", respond)
    for text, is_alone in [("猫" * 100, True), ("猫", False)]:
        most.clear()
        request = json.dumps({"kind": "screen", "page": "attention", "run": {"text": text}})
        all_at_once(lambda _, request=request: view_of("course", {}, None).reply(request, "en"))
        assert (len(most), max(most) == 1) == (8, is_alone)
