import pytest

from transformer import InputError
from transformer.embed import model_store, result_cache
from transformer.running.run import Run

HOST, GUEST = model_store.ServerModels(True), model_store.ServerModels(False)


def test_the_cache_of_results_is_bounded():
    results = result_cache.ResultCache(max_bytes=100, max_count=4)
    for key, size in zip("abcdefg", (60, 30, 30, 500, 1, 1, 1), strict=True):
        results.get((key,), lambda size=size: "x" * size)
    assert (list(results.usual), list(results.large)) == ([("e",), ("f",), ("g",)], [("d",)])
    assert results.get(("h",), lambda: len(results.large), may_be_large=True) == 0


def test_only_the_host_uses_what_the_host_brought_and_that_cache_is_bounded(family_folders):
    first, second, third = map(str, list(family_folders.values())[:3])
    model_store.OPENED.clear()
    model_store.LOADED.clear()
    with pytest.raises(InputError):
        HOST.model(first)
    model_store.load_model(first)
    model = HOST.model(first)
    HOST.trace(Run(first, "cat"))
    with pytest.raises(InputError, match="only the models that its host named"):
        GUEST.model(first)
    assert first in set(HOST.names()) - set(GUEST.names())

    model_store.load_model(second)
    model_store.load_model(third)
    assert not any(key[0] is model for key in result_cache.RESULTS.usual)
    assert HOST.model(first) is not model
