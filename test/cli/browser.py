"""Opens the command's pages in headless Chromium."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

from harness import CommandTest
from playwright.sync_api import sync_playwright

LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}
MARKUP = "</script><b>"


class PageTest(CommandTest):
    """A test fails if a page that it opened logs anything, throws, or requests anything but itself."""

    @classmethod
    def setUpClass(cls):
        playwright = cls.enterClassContext(sync_playwright())
        chromium = shutil.which("chromium") or "/usr/bin/chromium"
        cls.browser = cls.enterClassContext(playwright.chromium.launch(executable_path=chromium))

    def open(self, path, viewport=LAPTOP):
        """Returns a Playwright page, once every figure is drawn."""
        url = (self.folder / path).as_uri()
        page = self.browser.new_page(viewport=viewport, offline=True)
        page.set_default_timeout(30_000)
        faults = []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: request.url == url or faults.append(f"requested {request.url}"))
        self.addCleanup(lambda: self.assertEqual(faults, []))
        self.addCleanup(page.close)
        page.goto(url)
        self.settle(page)
        self.assertEqual(faults, [])
        return page

    def settle(self, page):
        """Waits for figures to be drawn, and checks that they hold only numbers and fit the window."""
        page.evaluate("async () => { for (let i = 0; i < 3; ++i) await new Promise(requestAnimationFrame); }")
        for chart in page.locator("figure:visible").evaluate_all("all => all.map(one => one.innerHTML)"):
            self.assertIn("<svg", chart)
            self.assertNotRegex(chart, r'="[^"]*(NaN|Infinity|undefined)')
        self.assertLessEqual(
            page.evaluate("document.documentElement.scrollWidth"), page.viewport_size["width"]
        )

    def saved_svg(self, page, name):
        """Presses a figure's button, and returns the root of the file that it saves."""
        with page.expect_download() as download:
            page.locator(f'figure[data-name="{name}"]').get_by_text("Save SVG").click()
        root = ElementTree.fromstring(Path(download.value.path()).read_bytes())
        self.assertEqual(root.tag, "{http://www.w3.org/2000/svg}svg")
        return root
