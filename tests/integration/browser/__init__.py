"""Headless Chromium, for the tests of the editor and the pages."""

import os
import pathlib
import shutil
import tempfile
import unittest

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

PHONE, DESKTOP = 390, 1300
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1300,1000""".split()


class BrowserTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="qbid-browser-")
        cls.addClassCleanup(folder.cleanup)
        cls.folder = pathlib.Path(folder.name)
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in [*FLAGS, f"--user-data-dir={cls.folder / 'profile'}"]:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
        options.add_experimental_option("prefs", {"download.default_directory": str(cls.folder / "saved")})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = Service(shutil.which("chromedriver"), env={**os.environ, "TZ": "Europe/Paris"})
        cls.browser = webdriver.Chrome(service=service, options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def emulate(self, width, theme="light"):
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": width == PHONE})
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": theme}]})

    def script(self, body, *arguments):
        """Runs a script in which shown(selector) gives the elements that take up room."""
        shown = "const shown = (s) => [...document.querySelectorAll(s)].filter((e) => e.getBoundingClientRect().width);"
        return self.browser.execute_script(shown + body, *arguments)

    def assertFitsTheScreen(self, selector):
        outside = self.script(
            """return shown(arguments[0]).filter((e) => {
                const box = e.getBoundingClientRect();
                return box.left < 0 || box.right > document.documentElement.clientWidth;
            }).map((e) => e.outerHTML.slice(0, 200))""",
            selector,
        )
        self.assertEqual(outside, [])
        self.assertEqual(self.script("const e = document.documentElement; return e.scrollWidth - e.clientWidth"), 0)

    def assertTheme(self, theme):
        paper, ink = self.script(
            """const style = getComputedStyle(document.body);
            return [style.backgroundColor, style.color].map((c) => Number(c.match(/\\d+/g)[1]))"""
        )
        self.assertGreater(ink - paper if theme == "dark" else paper - ink, 150)
