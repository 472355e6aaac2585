#!/usr/bin/python3
"""Opens each command's page in headless Chromium, on a phone and a desktop."""

import json
import subprocess
import unittest

from browser import DESKTOP, PHONE, BrowserTest
from selenium.webdriver.common.by import By

USERS = 214
PAGES = {
    "profile": ["profile", "log.csv"],
    "replay": ["replay", "log.csv", "--cpus", "24", "--seeds", "1"],
    "market": ["market", "--workload", "paper1", "--count", "200", "--consumers", "truth=4,q=1,adaptive=1", "--seeds", "2"],
    "lab": ["lab", "--seeds", "2"],
}
OVERLAPPING_LABELS = """
    return shown("svg[role=img]").flatMap((plot) => {
        const labels = [...plot.querySelectorAll("text")].map((e) => [e.textContent, e.getBoundingClientRect()]);
        return labels.flatMap(([text, a], i) => labels.slice(i + 1).filter(([, b]) =>
            a.width && b.width && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom).map(() => text));
    })"""


class PageTest(BrowserTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        names = ["<script>alert(1)</script>" + "W" * 200, *(f"user{number}" for number in range(1, USERS))]
        rows = [
            f"{job},{names[job % USERS]},{1700000000 + 500 * job},{30 + job * job % 4001},{1 + job % 8},7200,{8 << 30},{(1 + job % 3) << 29}\n"
            for job in range(10 * USERS)
        ]
        (cls.folder / "log.csv").write_text("job,user,submit,runtime,cpus,requested,memory,used_memory\n" + "".join(rows))
        cls.results = {}
        for name, command in PAGES.items():
            arguments = ["qbid", *command, "--json", "--report", f"{name}.html"]
            cls.results[name] = json.loads(subprocess.run(arguments, cwd=cls.folder, stdout=subprocess.PIPE, check=True).stdout)

    def open(self, name, width=DESKTOP, theme="light"):
        self.emulate(width, theme)
        self.browser.get((self.folder / f"{name}.html").as_uri())

    def test_every_page_can_be_read_at_each_width_and_in_each_theme(self):
        for name in PAGES:
            for width, theme in (PHONE, "dark"), (PHONE, "light"), (820, "light"), (DESKTOP, "dark"):
                with self.subTest(page=name, width=width, theme=theme):
                    self.open(name, width, theme)
                    self.assertTheme(theme)
                    self.assertFitsTheScreen("td, th, text, dd, p, svg")
                    self.assertGreaterEqual(self.script('return Math.min(99, ...shown("text").map((e) => e.getBoundingClientRect().height))'), 11)
                    self.assertEqual(self.script(OVERLAPPING_LABELS), [])

    def test_a_column_has_one_unit(self):
        for name in PAGES:
            self.open(name)
            columns = self.script(
                """return shown("table").flatMap((table) => [...table.rows[0].cells].map((_, i) =>
                    [...table.tBodies[0].rows].flatMap((row) => row.querySelector(`td:nth-child(${i + 1}):not(.text)`)?.textContent.match(/ (s|min|h|d)$/)?.[1] ?? [])))"""
            )
            self.assertLessEqual(max(len(set(units)) for units in columns), 1, name)

    def test_a_long_table_says_how_long_and_unfolds(self):
        for width in PHONE, DESKTOP:
            self.open("profile", width)
            folds = [each for each in self.browser.find_elements(By.TAG_NAME, "summary") if f"{USERS} rows" in each.text]
            before = self.script('return shown("tbody tr").length')
            folds[0].click()
            self.assertEqual(self.script('return shown("tbody tr").length') - before, USERS - 25)
            self.assertFitsTheScreen("td")
            self.assertEqual(self.browser.find_elements(By.TAG_NAME, "script"), [])


if __name__ == "__main__":
    unittest.main()
