import re
from urllib.parse import parse_qsl, urlsplit

from benchmarks.harness import ROOT, settle


def test_every_link_of_the_lesson_opens_what_it_names(new_tab, server):
    links = re.findall(r"\(http://localhost:8501(/[^)]*)\)", (ROOT / "docs" / "lesson.md").read_text(encoding="utf-8"))
    assert len(links) > 15
    page = new_tab()
    for link in links:
        page.goto(server.url + link)
        settle(page)
        wanted, shown = urlsplit(link), urlsplit(page.url)
        assert shown.path == wanted.path
        assert set(parse_qsl(wanted.query)) < set(parse_qsl(shown.query))
        assert page.locator(".glass").count() > 0
        assert page.locator(".problem, [data-testid=stException]").count() == 0
