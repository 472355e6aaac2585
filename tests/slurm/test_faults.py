"""Whatever goes wrong, the job is unchanged and the log says why, once."""

import resource

from support import *


class Faults(SiteTest):
    def start_faulty(self, **options):
        self.launch(**options)
        self.load_scripts()

    def assert_harmless(self, cause):
        wait_for(lambda: self.submit() and self.logged("error"))
        for _ in range(3):
            self.assertEqual(self.changes(), {})
            self.assertEqual(self.modify(self.submit(), time_limit=600), {})
            self.end(self.submit(), 100)
        (line,) = self.logged("error")
        self.assertRegex(line, f"^error: qbid: .*{cause}.*Jobs are left unchanged")

    def test_a_missing_module(self):
        script = (BUILD / "job_submit.lua").read_text()
        self.launch(modules=self.folder)
        # An installed module must not stand in.
        self.evaluate(f"type((loadstring or load)({to_lua(script.replace('/qbid/?-', '/none/?-'))})())")
        self.evaluate("type(rawset(_G, 'slurm_jobcomp_log_record', function() return 0 end))")
        self.assert_harmless("module 'qbid_slurm' not found")

    def test_a_missing_configuration(self):
        self.config.unlink()
        self.start_faulty()
        self.assert_harmless("qbid.conf: cannot read: No such file")
        self.configure()
        wait_for(self.changes)

    def test_a_configuration_that_goes_bad_and_is_mended(self):
        self.start()
        self.configure("mode = fast")
        self.assert_harmless(r"qbid.conf: \[adapter\] mode: 'fast' is neither")
        self.configure("mode = observe")
        self.assertEqual(set(wait_for(self.changes)), {"admin_comment"})

    def test_a_bad_policy(self):
        self.configure(policy="\nprise = 1")
        self.start_faulty()
        self.assert_harmless("site.policy:2:1")
        replace(self.folder / "site.policy", "price = 1")
        wait_for(self.changes)

    def test_a_rule_that_fails_for_some_jobs(self):
        self.configure(policy="score = 1 / (cpus - 2)")
        self.start()
        for _ in range(3):
            self.assertEqual(self.changes(min_cpus=2, name="x\nerror: forged"), {})
        self.assertIn("site_factor", self.changes())
        (line,) = self.logged("error")
        self.assertRegex(line, r"site.policy:1:[^\n]*left unchanged[^\n]*$")

    def test_damaged_files_are_kept(self):
        self.start()
        self.run_jobs(5, 100)
        self.stop()
        for path in (self.journal, self.state):
            damaged = bytearray(path.read_bytes())
            damaged[len(damaged) // 2] ^= 1
            path.write_bytes(damaged)
            self.log.clear()
            self.start_faulty()
            self.assert_harmless(f"{path}: .*damaged")
            self.assertIn("damaged", self.qbid("status", status=1))
            self.assertEqual(path.read_bytes(), damaged)
            path.rename(self.folder / "aside")
            wait_for(self.changes)
            self.stop()

    def test_a_state_folder_that_is_missing(self):
        self.state.parent.rmdir()
        self.start_faulty()
        self.assert_harmless("state: cannot lock: No such file")
        self.state.parent.mkdir()
        wait_for(self.changes)

    def test_a_disk_that_fills_up(self):
        self.start()
        self.run_jobs(5, 100)
        self.settled(learned=5)
        unlimited = resource.prlimit(self.lua.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self.lua.pid, resource.RLIMIT_FSIZE, (1, unlimited[1]))
        wait_for(lambda: not self.changes())
        self.assert_harmless("journal: cannot write")
        resource.prlimit(self.lua.pid, resource.RLIMIT_FSIZE, unlimited)
        wait_for(self.changes)
        self.assertEqual(self.status()["learned"], 5)

    def test_clients_that_fail(self):
        (self.folder / "scontrol").write_text("#!/bin/sh\necho no controller >&2; exit 1\n")
        self.configure("sync-interval = 1s")
        self.start_faulty()
        wait_for(lambda: self.changes() and self.logged("error"))
        self.assertRegex(self.logged("error")[0], "scontrol failed: no controller")
        self.assertEqual(set(self.changes()), {"admin_comment"})

    def test_a_damaged_file_in_the_inbox_is_set_aside(self):
        self.start()
        posted = self.state.with_name("state.inbox") / "0.events"
        replace(posted, "not the frames of any events")
        wait_for(lambda: self.changes() and self.logged("error"))
        self.assertTrue(posted.with_name("0.events.unreadable").exists())
        self.sync()

    def test_other_profiler_settings_are_pointed_out(self):
        self.start()
        self.configure("[profiler]\nmodel = last2")
        wait_for(lambda: self.changes() and self.logged("error"))
        self.assertIn("applies only to a new state", self.logged("error")[0])


class Clusters(SiteTest):
    def test_no_site_factor_where_age_cannot_overtake_it(self):
        self.start()
        for setting, value, cause in (
            ("PriorityType", "priority/basic", "does not use PriorityType=priority/multifactor"),
            ("AccountingStorageType", "(null)", "without slurmdbd"),
            ("PriorityWeightAge", 0, "PriorityWeightAge or PriorityMaxAge is 0"),
            ("PriorityWeightAge", 5, "PriorityWeightAge is so low"),
        ):
            self.set_cluster(**{setting: value})
            self.sync()
            self.assertEqual(set(self.changes()), {"admin_comment"})
            self.assertIn(cause, self.status()["no_priority"])
            wait_for(lambda: self.changes() and self.logged("error"))
        (line,) = self.logged("error")
        self.assertIn("priority/multifactor", line)

    def test_the_head_start_stays_below_the_age_that_counts(self):
        self.set_cluster(PriorityMaxAge="02:00:00", PriorityWeightAge=1000)
        self.start()
        status = self.status()
        self.assertEqual((status["head_start"], status["largest_site_factor"]), (HOUR, 500))
        self.assertLessEqual(self.changes(time_limit=1)["site_factor"], 500)
