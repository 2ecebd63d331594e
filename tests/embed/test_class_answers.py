import sys

from streamlit.testing.v1 import AppTest

from tests.course.handed_in import entry
from transformer.embed import class_answers


def page():
    from transformer.embed.class_answers import collect_answers
    from transformer.embed.visitor import Visitor

    collect_answers(Visitor({}, "en"))


def test_marking_pauses_when_its_time_is_up_and_goes_on_when_asked(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # AppTest replaces it
    monkeypatch.setattr(class_answers, "SECONDS_OF_MARKING", -1)
    app = AppTest.from_function(page, default_timeout=120).run()
    app.text_area[0].set_value(entry("Ann")).run()
    assert app.dataframe[0].value["Decoder runs"].tolist() == ["?"]
    monkeypatch.setattr(class_answers, "SECONDS_OF_MARKING", 600)
    next(button for button in app.button if button.label == "Mark the rest").click().run()
    assert app.dataframe[0].value["Decoder runs"].tolist() == ["✓"]

    app.text_area[0].set_value("hello").run()
    assert app.warning[0].value.startswith("No entry could be read")
    next(button for button in app.button if button.label == "Clear all").click().run()
    assert (app.text_area[0].value, len(app.dataframe), len(app.exception)) == ("", 0, 0)
