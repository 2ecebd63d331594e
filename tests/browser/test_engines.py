"""One short visit in real WebKit and in real Firefox, behind the manual's password for a class."""

import base64
import io

import pytest
from PIL import Image

from tests.browser.actions import number
from tests.browser.engines import ENTER, firefox, webkit
from tests.browser.proxy import LOGIN, with_password

STEP = "encoder.0.self_attention"
# These browsers would ask where to put a file, so the test takes it from the link that the page clicks.
CATCH_DOWNLOADS = """() => {
  HTMLAnchorElement.prototype.click = async function () {
    const reader = Object.assign(new FileReader(), { onload: () => (window.saved = reader.result) });
    reader.readAsDataURL(await (await fetch(this.href)).blob());
  };
}"""


@pytest.mark.parametrize("engine", [webkit, firefox])
@pytest.mark.slow
def test_type_step_pick_a_cell_and_save_a_picture(engine, server, model):
    trace = model.run("我们是朋友。")
    scores = trace[f"{STEP}.scaled"][0, 0]
    with engine() as browser, with_password(server) as url:
        browser.go(f"{url.replace('//', f'//{LOGIN}@')}/_stcore/health")
        browser.go(f"{url}/walkthrough?lang=en&layer=0&head=0&step={STEP}.scores")
        browser.click('[data-id="text"]')
        browser.run("() => document.activeElement.select()")
        browser.type("我们是朋友。" + ENTER)
        assert browser.text(".output b") == trace.output

        browser.click('[data-id="next"]')
        assert browser.run("() => document.querySelector('[data-step]').dataset.step") == f"{STEP}.scaled"

        browser.click("svg.result .surface", across=2.5 / len(scores), down=1.5 / len(scores))
        assert number(browser.text(".arithmetic .value")) == pytest.approx(scores[1, 2].item(), abs=0.006)

        browser.run(CATCH_DOWNLOADS)
        browser.click("figure:has(svg.result) summary")
        browser.click(".download[open] button:nth-child(2)")
        picture = Image.open(io.BytesIO(base64.b64decode(browser.wait_for("() => window.saved").split(",")[1])))
        assert picture.format == "PNG" and len(picture.getcolors(10**6)) > 100
