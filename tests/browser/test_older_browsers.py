"""Chromium with newer features taken away stands in for older browsers."""

import json
import subprocess

from playwright.sync_api import expect

from benchmarks.harness import ROOT
from tests.browser.actions import required

NO_ITERATOR_HELPERS = """
for (const name of Object.getOwnPropertyNames(Iterator.prototype)) delete Iterator.prototype[name];
delete window.Iterator, delete Promise.withResolvers, delete Object.groupBy, delete Map.groupBy, delete Array.fromAsync;
"""
# It taps 300 times at once in a browser that, like Safari, throws at the 101st write. Then it opens another page.
TAPS = """async () => {
  const { addressBar } = await import("/transformer/embed/browser/address.js");
  window.FROM_PYTHON = { runFields: [] };
  let writes = 0;
  for (const method of ["pushState", "replaceState"]) {
    history[method] = (...given) => {
      if (++writes > 100) throw new DOMException("", "SecurityError");
      History.prototype[method].apply(history, given);
    };
  }
  const address = addressBar(["course", "attention"], () => {});
  for (let tap = 1; tap <= 300; tap++) {
    dispatchEvent(new PointerEvent("pointerdown"));
    address[tap % 3 ? "write" : "push"]({ page: "course", run: {}, params: { tap: String(tap) } });
  }
  address.push({ page: "attention", run: {}, params: {} });
  address.write({ page: "attention", run: {}, params: { tap: "last" } });
  return writes;
}"""


def test_the_app_needs_no_iterator_helpers(new_tab, server):
    page = new_tab()
    page.add_init_script(NO_ITERATOR_HELPERS)
    page.goto(f"{server.url}/walkthrough")
    expect(page.locator(".output b")).to_have_text("I have a cat.", timeout=30_000)


def test_quick_taps_stay_within_safaris_limit_on_history(new_tab, server):
    page = new_tab()
    page.route("**/transformer/**", lambda route: route.fulfill(path=ROOT / route.request.url.split("/", 3)[3]))
    page.route(f"{server.url}/", lambda route: route.fulfill(content_type="text/html"))
    page.clock.install()
    page.goto(server.url)
    assert 45 < page.evaluate(TAPS) < 90
    assert page.url == f"{server.url}/attention?"
    page.clock.run_for(31_000)
    page.wait_for_url("**/attention?tap=last")


def test_a_still_older_browser_is_told_so_in_both_languages(new_tab, server):
    for feature in ("HTMLElement.prototype.popover", "RegExp.prototype.unicodeSets"):
        page = new_tab()
        page.add_init_script(f"delete {feature}")
        page.goto(server.url, wait_until="commit")
        expect(page.get_by_text("This browser is too old")).to_be_visible()
        expect(page.get_by_text("这个浏览器版本太旧")).to_be_visible()


def test_the_linter_refuses_what_the_oldest_browsers_lack():
    too_new = {
        "css": [
            "a { --q: light-dark(red, blue); }",
            "a { text-wrap: pretty; }",
            "a { b { top: 0; } }",
            "a:dir(rtl) {}",
        ],
        "js": ["Object.groupBy([], String);", "new Map().keys().map(String);", "document.body.checkVisibility();"],
    }
    eslint = [required("node"), required(ROOT / "node_modules" / ".bin" / "eslint"), "--stdin", "--format=json"]
    for kind, lines in too_new.items():
        command = [*eslint, f"--stdin-filename=transformer/new.{kind}"]
        found = subprocess.run(command, input="\n".join(lines), cwd=ROOT, capture_output=True, text=True)
        faults = json.loads(found.stdout)[0]["messages"]
        assert {each["line"] - 1 for each in faults if "Safari 17.0" in each["message"]} == set(range(len(lines)))
