"""All 144 heads of bert-base: our overview against BertViz's model_view, and then our app at 512 tokens.

Both sides start from attention that is already computed, and end when every head is painted.
"""

import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from bertviz import model_view
from playwright.sync_api import Browser, Page, Route

import transformer
from benchmarks.harness import APP, chromium, heatmap, new_page, serving, settle, type_sentence
from benchmarks.interaction import step, timed
from transformer.analysis.heads import clearest_head
from transformer.export import attention_file
from transformer.topics.attention import maps
from transformer.topics.attention.protocol import Attention, Selection

NAME = "google-bert/bert-base-uncased"
REPEATS = 5
PAINTED = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"

# BertViz loads these from a CDN; here they are served from their npm packages.
LIBRARIES = {
    "require": ("requirejs@2.3.6", "requirejs/require.js"),
    "d3": ("d3@5.7.0", "d3/dist/d3.min.js"),
    "jquery": ("jquery@2.1.0", "jquery/dist/jquery.min.js"),
}


def sentence(tokens: int, verb: str = "saw") -> str:
    return " ".join((f"the dog {verb} a cat in one tree".split() * 64)[: tokens - 2])


def bertviz_page(trace: transformer.Trace) -> str:
    weights = [tensor for name, tensor in trace.items() if name.endswith(".weights")]
    return str(model_view(weights, trace.source_tokens, html_action="return").data)


def our_page(trace: transformer.Trace) -> str:
    """What the app sends for the overview, with the script that draws it."""
    shown = Attention(maps.overview(trace), {}, Selection(*clearest_head(trace)))
    return attention_file.document(shown, attention_file.credit(trace, "en"), "en")


def seconds_to_paint(browser: Browser, modules: Path, make: Callable[[], str], done: str) -> float:
    def serve(route: Route) -> None:
        name = route.request.url.rsplit("/", 1)[1].split(".")[0]
        if name in LIBRARIES:
            route.fulfill(path=modules / LIBRARIES[name][1])
        else:
            route.fulfill(body="<!doctype html>", content_type="text/html")

    page = new_page(browser)
    page.set_default_timeout(300_000)
    page.route("**/*", serve)
    page.goto("http://localhost/")
    page.set_content("")
    page.wait_for_function("true")  # Playwright loads its own scripts on first use, which is neither side's work
    start = time.perf_counter()
    page.set_content(make())
    page.wait_for_function(done)
    page.evaluate(PAINTED)
    took = time.perf_counter() - start
    page.close()
    return took


def against_bertviz(browser: Browser, trace: transformer.Trace, modules: Path) -> None:
    sides = {
        "ours": (lambda: our_page(trace), "document.querySelectorAll('.head').length >= 144"),
        "BertViz": (lambda: bertviz_page(trace), "document.querySelectorAll('#vis svg rect').length >= 288"),
    }
    ours, theirs = (
        median(seconds_to_paint(browser, modules, *side) for _ in range(REPEATS)) for side in sides.values()
    )
    print(
        f"{len(trace.source_ids)} tokens: ours {ours:.3f} s, BertViz {theirs:.2f} s, {theirs / ours:.0f}x faster",
        flush=True,
    )


def explore_512(page: Page, model: transformer.Model) -> None:
    with serving((*APP, "--model", NAME)) as server:
        peak, finished = [0.0], threading.Event()

        def watch_memory() -> None:
            while not finished.wait(0.05):
                peak[0] = max(peak[0], server.megabytes())

        threading.Thread(target=watch_memory, daemon=True).start()
        page.goto(f"{server.url}/attention")
        settle(page)
        for verb in ("heard", "met", "saw"):
            type_sentence(page, sentence(512, verb))
        times = []
        for head in (f"encoder.{layer}.{layer}" for layer in range(1, 8)):
            times.append(
                timed(
                    page, page.locator(f'[data-id="{head}"]').click, f"document.querySelector('[data-head=\"{head}\"]')"
                )
            )
            settle(page)
        shown = heatmap(page)[300]
        page.get_by_role("link", name="Walkthrough").click()
        settle(page)
        steps = [step(page, turn) for turn in range(14)]
        finished.set()
    error = np.abs(model.run(sentence(512))["encoder.7.self_attention.weights"][0, 7, 300].numpy() - shown).max()
    print(f"512 tokens: a head opens in {median(times):.0f} ms, and differs from the trace by at most {error:.0e}")
    print(
        f"512 tokens: a step takes {median(steps):.0f} ms; the server's peak memory is {peak[0]:.0f} MB (target 2500)"
    )


def main() -> None:
    model = transformer.load(NAME)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        packages = [package for package, _ in LIBRARIES.values()]
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, *packages], check=True)
        for tokens in (16, 64):
            against_bertviz(browser, model.run(sentence(tokens)), Path(folder) / "node_modules")
        explore_512(new_page(browser), model)


if __name__ == "__main__":
    main()
