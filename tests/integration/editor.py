#!/usr/bin/python3
"""Drives the installed editor in headless Chromium, and feeds what it saves to qbid."""

import json
import os
import pathlib
import subprocess
import unittest

from browser import BrowserTest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

SHARE = pathlib.Path(os.environ["QBID_PREFIX"]) / "share/qbid"
SAMPLES = pathlib.Path(__file__).resolve().parents[1] / "fuzz/corpus/jsdl"


def qbid(*arguments):
    return json.loads(subprocess.run(["qbid", *arguments, "--json"], stdout=subprocess.PIPE, check=True).stdout)


class EditorTest(BrowserTest):
    def setUp(self):
        self.reload()

    def reload(self):
        self.browser.switch_to.new_window("tab")
        self.browser.get((SHARE / "editor/index.html").as_uri())

    def element(self, name):
        return self.browser.find_element(By.ID, name)

    def value(self, name):
        return self.element(name).get_property("value")

    def fill(self, role, **values):
        for name, value in values.items():
            control = self.element(f"{role}-{name.replace('_', '-')}")
            if control.tag_name == "select":
                Select(control).select_by_visible_text(value)
            else:
                control.clear()
                control.send_keys(value)

    def wait(self, condition):
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def open(self, path):
        self.element("file").send_keys(str(path))
        self.wait(lambda: path.name in self.element("status").text)

    def save(self, name):
        self.element("save").click()
        path = self.folder / "saved" / name
        self.wait(lambda: path.exists() and path.stat().st_size)
        return path

    def assertShows(self, path, **expected):
        shown = qbid("jsdl", "show", path)
        self.assertEqual({key: shown[key] for key in expected}, expected)

    def assertValid(self, path):
        standard = pathlib.Path(os.environ.get("QBID_DATA", "")) / "jsdl/xsd/all.xsd"
        if not standard.exists():
            self.skipTest("validation needs the schemas in QBID_DATA")
        schema = self.folder / "both.xsd"
        schema.write_text(
            f"""<schema xmlns="http://www.w3.org/2001/XMLSchema"><include schemaLocation="{standard.resolve()}"/>
            <import namespace="urn:libqbid:jsdl:1" schemaLocation="{SHARE / 'qbid.xsd'}"/></schema>"""
        )
        result = subprocess.run(["xmllint", "--nonet", "--noout", "--schema", schema, path], capture_output=True)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_a_job_and_an_offer_reach_the_library_and_reopen(self):
        self.fill(
            "job", dependencies="a\nb", valuation="2.5", validity="10", os="Linux", memory="1.5", cpus="4",
            cpus_most="8", walltime="0.1", environment="A=b=c", arguments="-f\ntwo words", executable="render",
            name="<b>=1+1 é",
        )  # fmt: skip
        self.browser.execute_script(
            "arguments[0].value = '2027-01-01T01:00'; arguments[0].dispatchEvent(new Event('input', {bubbles: true}))",
            self.element("job-deadline"),
        )
        job = self.save("b-1-1-é.jsdl")
        self.assertShows(
            job, job_name="<b>=1+1 é", executable="render", arguments=["-f", "two words"], environment=["A=b=c"],
            total_cpu_count="[4,8]", memory=3 << 29, wall_time=360, os_name="LINUX", valuation=2.5, validity=600,
            dependencies=["a", "b"], deadline=1798761600, notes=[],
        )  # fmt: skip

        self.element("role-offer").click()
        self.fill("offer", charging="The whole slot that was booked", cost="0", name="small", cpus="16", memory="1")
        offer = self.save("small.jsdl")
        self.assertShows(offer, kind="offer", cpus=16, memory=1 << 30, cost=0, charging="slot")
        self.assertIn("memory", qbid("jsdl", "match", job, offer)["matches"][0]["reason"])

        self.reload()
        self.open(job)
        shown = [self.value(f"job-{name}") for name in ("name", "memory", "walltime", "cpus-most", "deadline")]
        self.assertEqual(shown, ["<b>=1+1 é", "1.5", "0.1", "8", "2027-01-01T01:00"])
        self.open(offer)
        self.assertEqual(self.value("offer-charging"), "slot")
        self.assertValid(job)
        self.assertValid(offer)

    def test_mistakes_show_at_once_and_block_saving(self):
        for name, text, words in [
            ("memory", "1,5", "commas"),
            ("cpus", "2.5", "whole"),
            ("walltime", "-1", "negative"),
            ("valuation", "much", "not a number"),
            ("environment", "PATH", "NAME=value"),
        ]:
            self.fill("job", **{name: text})
            self.assertIn(words, self.element(f"job-{name}-note").text)
            self.assertFalse(self.element("save").is_enabled())
            self.element(f"job-{name}").clear()
            self.assertTrue(self.element("save").is_enabled())
        self.fill("job", nodes="8", nodes_most="2")
        self.assertIn("Nodes", self.element("status").text)

    def test_an_edit_changes_nothing_else(self):
        self.open(SAMPLES / "full.jsdl")
        self.assertIn("Licence", self.element("kept").text)
        self.fill("job", project="river", walltime="3", arguments="grid.dat")
        path = self.save("full.jsdl")
        before, after = qbid("jsdl", "show", SAMPLES / "full.jsdl"), qbid("jsdl", "show", path)
        changed = {key: after[key] for key in after if after[key] != before[key] and key != "jobs"}
        self.assertEqual(
            changed,
            dict(project="river", wall_time=10800, wall_time_limit="<=10800", arguments=["grid.dat"], n_arguments=1),
        )
        self.assertIn("solver <x:Seats>2</x:Seats>", path.read_text())
        self.assertIn('filesystemName="SCRATCH">grid.dat', path.read_text())

    def test_files_that_it_cannot_edit_are_refused(self):
        job = '<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"/>'
        for words, text in {"well-formed": "<a>", "DOCTYPE": f"<!DOCTYPE a>{job}", "holds 2": f"<a>{job}{job}</a>"}.items():
            path = self.folder / f"{len(text)}.xml"
            path.write_text(text)
            self.open(path)
            self.assertIn(words, self.element("status").text)
        self.browser.get_log("browser")  # Its parser's own error page breaks the content policy.


if __name__ == "__main__":
    unittest.main()
