#!/usr/bin/python3
"""Drives the installed editor in headless Chromium, and feeds what it saves to qbid."""

import json
import os
import pathlib
import subprocess
import unittest
from xml.etree import ElementTree

from browser import DESKTOP, PHONE, BrowserTest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

SHARE = pathlib.Path(os.environ["QBID_PREFIX"]) / "share/qbid"
SAMPLES = pathlib.Path(__file__).resolve().parents[1] / "fuzz/corpus/jsdl"
JSDL = "http://schemas.ggf.org/jsdl/2005/11/jsdl"
WALL_TIME_KEYS = {"wall_time", "wall_time_limit", "cpu_time", "total_cpu_time", "individual_cpu_time"}
LIMIT = "<Application><p:POSIXApplication><p:WallTimeLimit>{}</p:WallTimeLimit></p:POSIXApplication></Application>"
# Each says two hours.
DIALECTS = {
    "posix": LIMIT.format(7200),
    "arc": "<Resources><x:TotalWallTime><x:Value><Exact>7200</Exact></x:Value></x:TotalWallTime></Resources>",
    "arc-and-posix": LIMIT.format(60) + "<Resources><TotalWallTime><Value>7200</Value></TotalWallTime></Resources>",
    "arc-node": "<Resources><IndividualWallTime><Exact epsilon='200'>7000</Exact></IndividualWallTime></Resources>",
    "genesis": "<Resources><x:WallclockTime><Range><LowerBound>5000</LowerBound><UpperBound>7200</UpperBound></Range></x:WallclockTime></Resources>",
    "grisu": "<Application><TotalCPUTime>28800</TotalCPUTime><TotalCPUCount>4</TotalCPUCount></Application>",
    "unicore": "<Resources><IndividualCPUTime><Exact>7200</Exact></IndividualCPUTime></Resources>",
}


def qbid(*arguments):
    return json.loads(subprocess.run(["qbid", *arguments, "--json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True).stdout)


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
        path = self.folder / "saved" / name
        path.unlink(missing_ok=True)
        self.element("save").click()
        self.wait(lambda: path.exists() and path.stat().st_size)
        return path

    def document(self, name, description, before=""):
        path = self.folder / name
        path.write_text(
            f"""{before}<JobDefinition xmlns="{JSDL}" xmlns:p="{JSDL}-posix" xmlns:x="urn:x">
            <JobDescription>{description}</JobDescription></JobDefinition><!-- after -->"""
        )
        return path

    def change(self, path, **values):
        """Sets fields of the open job at once, and saves it as the button would."""
        text = self.script(
            """for (const [name, value] of Object.entries(arguments[0])) {
                const control = document.getElementById(`job-${name.replace("_", "-")}`);
                control.value = value;
                control.dispatchEvent(new Event("input", { bubbles: true }));
            }
            current.isSaved = true;
            return document.getElementById("save").disabled ? null : serialize(current.definition);""",
            values,
        )
        changed = self.folder / f"changed-{path.name}"
        changed.write_text(text)
        return changed

    def differences(self, first, second):
        before, after = (qbid("jsdl", "show", path, "--limit", "1") for path in (first, second))
        return {key: after[key] for key in after if after[key] != before[key] and key not in ("jobs", "notes", "answer")}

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
        changed = self.differences(SAMPLES / "full.jsdl", path)
        self.assertEqual(
            changed,
            dict(project="river", wall_time=10800, wall_time_limit="<=10800", arguments=["grid.dat"], n_arguments=1),
        )
        self.assertIn("solver <x:Seats>2</x:Seats>", path.read_text())
        self.assertIn('filesystemName="SCRATCH">grid.dat', path.read_text())

    def test_a_wall_time_is_shown_and_changed_in_its_own_dialect(self):
        for name, description in DIALECTS.items():
            with self.subTest(name):
                path = self.document(f"{name}.xml", description)
                self.open(path)
                self.assertEqual(self.value("job-walltime"), "2")
                for hours in 1, 3:
                    changed = self.change(path, walltime=str(hours))
                    self.assertShows(changed, wall_time=3600 * hours)
                    self.assertEqual(*([each.tag for each in ElementTree.parse(file).iter()] for file in (changed, path)))
                self.assertNotIn(">60<", changed.read_text())
                self.assertShows(self.change(path, walltime="2", cpus="8", cpus_most="8"), wall_time=7200, cpus=8)
                self.assertShows(self.change(path, walltime="unlimited"), wall_time=None, wall_time_limit="<=INF")
                self.assertShows(self.change(path, walltime=""), wall_time=None)

    def test_no_limit_is_no_mistake(self):
        path = self.folder / "unlimited.jsdl"
        subprocess.run(["qbid", "jsdl", "new", "--walltime", "unlimited", "-o", path], check=True)
        self.open(path)
        self.assertEqual(self.value("job-walltime"), "unlimited")
        self.assertEqual(self.differences(path, self.change(path, name="a")), {"job_name": "a"})
        limited = self.change(path, walltime="1")
        self.assertShows(limited, wall_time=3600)
        self.assertNotIn("INF", limited.read_text())

    def test_comments_and_attributes_outlive_an_edit(self):
        memory = "<TotalPhysicalMemory x:b='2'><!-- inside --><Exact x:c='3'>1</Exact></TotalPhysicalMemory>"
        path = self.document("marked.xml", f"<Resources x:a='1'>{memory}</Resources>", "<!-- before --><?keep this?>")
        self.open(path)
        for most in "2", "4":
            text = self.change(path, memory="2", memory_most=most).read_text()
            for kept in "<!-- before -->", "<?keep this?>", "<!-- inside -->", "<!-- after -->", 'x:a="1"', 'x:b="2"', 'x:c="3"':
                self.assertIn(kept, text)
        self.assertIn('x:a="1"', self.change(path, memory="", memory_most="").read_text())

    def test_a_key_and_backspace_lose_nothing(self):
        arguments = "".join(f"<p:Argument>{text}</p:Argument>" for text in ("-n", "", "two\nlines"))
        cpus = "<TotalCPUCount><Exact>2</Exact><Exact>8</Exact></TotalCPUCount>"
        path = self.document(
            "odd.xml", f"<Application><p:POSIXApplication>{arguments}</p:POSIXApplication></Application><Resources>{cpus}</Resources>"
        )
        self.open(path)
        for name in "job-arguments", "job-cpus":
            self.element(name).send_keys("1", Keys.BACKSPACE)
        self.assertEqual(self.differences(path, self.save("odd.xml")), {})
        edited = self.change(path, arguments="first\n" + self.value("job-arguments") + "\nlast")
        self.assertShows(edited, arguments=["first", "-n", "", "two\nlines", "last"])

    def test_every_real_document_is_shown_changed_and_saved_as_qbid_reads_it(self):
        folder = pathlib.Path(os.environ.get("QBID_DATA", "")).resolve() / "jsdl"
        if not folder.exists():
            self.skipTest("QBID_DATA has no jsdl")
        tried = 0
        for path in sorted(folder.glob("*/*.xml")):
            if subprocess.run(["qbid", "jsdl", "show", path], capture_output=True).returncode:
                continue
            with self.subTest(path.name):
                tried += 1
                before = qbid("jsdl", "show", path, "--limit", "1")
                self.open(path)
                self.assertEqual(round(3600 * float(self.value("job-walltime") or 0)), before["wall_time"] or 0)
                self.assertEqual(self.differences(path, self.change(path)), {})

                changed = self.differences(path, self.change(path, walltime="7.5", queue="new"))
                self.assertEqual((changed.pop("wall_time"), changed.pop("queue")), (27000, "new"))
                self.assertLessEqual(set(changed), WALL_TIME_KEYS)

                arguments = self.value("job-arguments") + "\nadded"
                saved = self.change(path, name="N", cpus="6", cpus_most="6", memory="2", memory_most="2", arguments=arguments)
                self.assertShows(saved, job_name="N", cpus=6, memory=2 << 30, wall_time=27000, arguments=[*before["arguments"], "added"])
        self.assertGreater(tried, 60)

    def test_it_works_on_a_phone_and_in_a_dark_theme(self):
        self.open(SAMPLES / "full.jsdl")
        for role in "offer", "job":
            for width, theme in (DESKTOP, "light"), (PHONE, "dark"):
                self.emulate(width, theme)
                self.element(f"role-{role}").click()
                self.assertTheme(theme)
                self.assertFitsTheScreen("input, textarea, select, button, label, p")
                self.assertGreater(self.script('return Math.min(...shown("input").map((e) => e.clientWidth))'), 60)
        self.fill("job", name="phone")
        self.assertShows(self.save("full.jsdl"), job_name="phone")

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
