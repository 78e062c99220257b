"""The HTML report in a real browser."""

import pytest

from bakeoff.app.exporting import export_run
from tests.support.browser import CHROMIUM, PHONE, assert_accessible, chromium
from tests.support.runs import Model, make_run, make_suite

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

MARKUP = '"></style></svg><script>x</script><img src=a.png> &amp;'


def test_it_stands_alone_shows_markup_as_text_and_fits_a_phone(tmp_path):
    models = [Model("a", skill=0.3, settings={"name": MARKUP, "system": MARKUP}), "b" * 90]
    answered = make_run(models, make_suite(8, 2, categories=(MARKUP,)), texts=[MARKUP + "x" * 500])
    with chromium() as browser:
        for name, events in (("answers", answered), ("sweep", make_run(models, sweep=True))):
            file = tmp_path / f"{name}.html"
            file.write_bytes(export_run(events, "html").content)
            page = browser.new_page(viewport=PHONE)
            page.goto(file.as_uri())

            assert page.locator("script, img, link, iframe, [src], [href]").count() == 0
            assert "url(" not in page.content()
            assert MARKUP in page.locator("figure:has(table)").first.inner_text()
            assert page.locator("svg.plot circle").count() > 1
            assert page.locator(".scroller").evaluate_all(
                "tables => tables.every(each => each.scrollWidth <= each.clientWidth)"
            )
            assert_accessible(page)
