"""The submit hook, in a plain interpreter."""

import json
import os
import subprocess
from pathlib import Path

from support import ALICE, BOB, SiteTest, figures

BUILD = Path(os.environ["QBID_SLURM_BUILD"])
LUA = os.environ["QBID_LUA"]
NO_VAL = 4294967294
PARTITIONS = {"main": {"flag_default": 1, "default_time": NO_VAL, "max_time": 60}}


def to_lua(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"[{to_lua(k)}]={to_lua(v)}" for k, v in value.items()) + "}"
    if isinstance(value, str):
        return '"' + "".join(f"\\{byte:03}" for byte in value.encode()) + '"'
    return repr(value)


class Hook(SiteTest):
    def start(self):
        environment = {**self.environment, "LUA_CPATH": f"{BUILD}/?-{LUA[-3:]}.so"}
        if "QBID_LUA_PRELOAD" in os.environ:
            environment["LD_PRELOAD"] = os.environ["QBID_LUA_PRELOAD"]
            environment["ASAN_OPTIONS"] = "detect_leaks=0"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "universal_newlines": True}
        script = str(Path(__file__).with_name("controller.lua"))
        self.lua = subprocess.Popen([LUA, script], env=environment, **pipes)
        self.addCleanup(self.lua.communicate)
        self.evaluate(f"type(dofile({to_lua(str(BUILD / 'job_submit.lua'))}))")

    def evaluate(self, expression):
        print(expression, file=self.lua.stdin, flush=True)
        reply = json.loads(self.lua.stdout.readline())
        self.log = list(reply["log"].values())
        return reply["value"]

    def submit(self, **fields):
        """What the hook writes."""
        request = {"user_id": ALICE, "name": "job", "time_limit": 60, "min_cpus": 1, "min_nodes": NO_VAL}
        return self.evaluate(f"submit({to_lua({**request, **fields})}, {to_lua(PARTITIONS)})")

    def forecast(self, **fields):
        written = self.submit(**fields)
        self.assertEqual(list(written), ["admin_comment"])
        return figures(written["admin_comment"])

    def test_it_follows_the_service_and_writes_only_the_comment(self):
        self.start()
        self.assertEqual((self.submit(), self.log), ({}, []))
        self.cycle()
        self.assertGreater(self.forecast()["bound"], 1000)
        self.warm()
        # Slurm has yet to apply the default partition, limit, account, QOS and memory.
        for fields in ({}, {"time_limit": NO_VAL}, {"partition": "brief,main"}, {"account": "PHYS"}):
            self.assertLess(self.forecast(**fields)["bound"], 300)
        self.assertAlmostEqual(self.forecast(user_id=BOB)["estimate"], 3400, delta=200)
        self.assertRegex(self.submit(admin_comment="mine")["admin_comment"], "^mine qbid:estimate=")
        self.assertEqual(self.evaluate(f"modify({to_lua({'time_limit': 30})}, {{}})"), {})

    def test_it_tells_of_a_limit_that_is_far_off(self):
        self.warm()
        self.start()
        cases = [({}, "have ended within"), ({"user_id": BOB, "time_limit": 10}, "needed more than")]
        for fields, words in cases:
            self.submit(**fields)
            self.assertRegex("".join(self.log), f"^user: qbid: .*{words}")
        for fields in ({"user_id": BOB}, {"time_limit": 5}, {"user_id": 5}):
            self.submit(**fields)
            self.assertEqual(self.log, [])

    def test_nothing_stops_a_job(self):
        self.warm()
        self.start()
        self.forecast(name="\0" + "x" * 100000, time_limit=0, min_cpus=0, tres_per_node="gres:gpu:" + "9" * 400)
        for path in self.state.with_name("state.hook").iterdir():
            self.slurm.put(path, "damaged")
        self.assertEqual(self.submit(), {})

    def test_a_missing_module_is_logged_once(self):
        script = (BUILD / "job_submit.lua").read_text().replace('"qbid_hook"', '"missing"')
        self.slurm.put("job_submit.lua", script)
        self.start()
        self.evaluate("type(rawset(_G, 'slurm_job_submit', nil))")
        self.evaluate(f"type(dofile({to_lua(str(self.folder / 'job_submit.lua'))}))")
        self.assertRegex(self.log[0], "^error: qbid: module 'missing' not found")
        self.assertEqual((self.submit(), self.log), ({}, []))
