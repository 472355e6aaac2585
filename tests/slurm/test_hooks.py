"""What the hooks write and what they learn."""

import json

from support import *


class Submit(SiteTest):
    def test_only_the_comment_and_the_site_factor_are_written(self):
        self.start()
        changes = self.changes(time_min=5)
        self.assertEqual(set(changes), {"admin_comment", "site_factor"})
        self.assertRegex(
            changes["admin_comment"], r"^qbid:ticket=[0-9a-f]{16},estimate=\d+,bound=\d+$"
        )

    def test_observe_mode_writes_only_the_comment(self):
        self.configure("mode = observe\n[bidding]\nallowance = 100")
        self.start()
        changes = self.changes(comment="qbid:valuation=1")
        self.assertEqual(set(changes), {"admin_comment"})
        self.assertNotIn("bid", tag(changes))

    def test_what_the_site_wrote_is_kept(self):
        self.configure("[profiler]\nmodel = request")
        self.start()
        ours = self.changes()["site_factor"]
        changes = self.changes(admin_comment="lab 7", site_factor=-30)
        self.assertRegex(changes["admin_comment"], r"^lab 7 qbid:ticket=")
        self.assertEqual(changes["site_factor"], ours - 30)
        for theirs in ({}, {"lab": 7}):
            comment = json.loads(self.changes(admin_comment=json.dumps(theirs))["admin_comment"])
            self.assertRegex(comment.pop("qbid"), "^qbid:ticket=")
            self.assertEqual(comment, theirs)

    def test_a_partition_gives_the_limit_that_the_job_lacks(self):
        self.configure("[profiler]\nmodel = request")
        self.start()
        for partition, minutes in {None: 600, "brief": 7, "brief,main": 7}.items():
            job = self.submit(partition=partition, time_limit=NO_VAL)
            self.assertEqual(tag(job)["estimate"], minutes * 60)
        for partition in ("endless", "misspelled"):
            self.assertGreater(tag(self.submit(partition=partition, time_limit=NO_VAL))["bound"], 0)

    def test_wild_requests_are_no_error(self):
        self.start()
        for fields in (
            {"array_inx": "1-" + "9" * 400},
            {"array_inx": "9-1:0,x,%"},
            {"min_mem_per_cpu": 2**62, "min_cpus": NO_VAL - 1, "min_nodes": 0},
            {"time_limit": 0},
            {"name": '%s"|\n' * 30000},
            {"name": None, "tres_per_node": "gres:gpu:" + "9" * 400},
        ):
            self.assertIn("admin_comment", self.changes(**fields))
        self.assertEqual(self.logged("error"), [])

    def test_the_scripts_serve_a_sites_own(self):
        self.launch()
        site = f"""
            function slurm_job_submit(job_desc, part_list)
                job_desc.qos = "site"
                ours.submit(job_desc, part_list)
                return slurm.SUCCESS
            end
            ours = dofile({to_lua(str(BUILD / "job_submit.lua"))})"""
        self.evaluate(f"(loadstring or load)({to_lua(site)})()")
        self.assertEqual(wait_for(lambda: "admin_comment" in (c := self.changes()) and c)["qos"], "site")


class Priority(SiteTest):
    def test_jobs_known_to_be_short_go_first(self):
        self.start()
        for _ in range(40):
            self.run_jobs(1, 60, user_id=ALICE)
            self.run_jobs(1, 3000, user_id=BOB)
        short, long = self.submit(user_id=ALICE), self.submit(user_id=BOB)
        self.assertAlmostEqual(tag(short)["estimate"], 60, delta=15)
        self.assertAlmostEqual(tag(long)["estimate"], 3000, delta=600)
        self.assertGreater(short["site_factor"], long["site_factor"])
        self.assertLessEqual(short["site_factor"], 10000)  # One day of ten.

        status = self.settled(learned=80, submitted=82)
        self.assertAlmostEqual(status["request_accuracy"], (60 + 3000) / 2 / 3600)
        self.assertGreater(status["accuracy"], 0.7)
        self.assertGreater(status["coverage"], 0.9)

    def test_an_enlarged_job_loses_its_lead(self):
        self.configure("[profiler]\nmodel = request")
        self.start()
        job = self.submit(time_limit=1, site_factor=500)
        for change in ({"time_limit": 600}, {"min_cpus": 64}):
            honest = self.submit(**{"time_limit": 1, "site_factor": 500, **change})
            self.assertLess(honest["site_factor"], job["site_factor"])
            self.assertEqual(self.modify(job, **change), {"site_factor": honest["site_factor"]})

        self.assertEqual(self.modify(self.submit(time_limit=600), time_limit=1), {})
        self.assertEqual(self.modify(job, comment="nothing that matters"), {})
        self.assertEqual(self.modify({**job, "job_state": RUNNING}, time_limit=600), {})
        self.assertEqual(self.modify({**job, "site_factor": 10**6}, time_limit=600), {})

    def test_a_policy_withholds_priority_but_refuses_no_job(self):
        policy = """
            when user == "mallory" or gpus > 4 or (known(memory) and memory > 1GiB): admit = false
            when wall_time > 48h: admit = false
            score = -valuation * flow_time - payment"""
        self.configure(policy=policy)
        self.start()
        self.assertIn("site_factor", self.changes(tres_per_node="gres:gpu:a100:2", min_nodes=2))
        for fields in (
            {"user_id": BOB, "user_name": "mallory"},
            {"tres_per_node": "gres:nic:9,gres/gpu:2", "min_nodes": 2, "tres_per_job": "gres:gpu"},
            {"min_mem_per_cpu": 600, "min_cpus": 2},
            {"time_limit": INFINITE},
        ):
            self.assertEqual(set(self.changes(**fields)), {"admin_comment"})
        self.assertEqual(self.logged("error"), [])


class Completion(SiteTest):
    def test_each_task_of_an_array_counts_once(self):
        self.start()
        array = self.submit(array_inx="1-9:4,20%2")
        self.settled(in_flight=4)
        for task in range(4):
            self.end(array, 100, job_id=1000 + task)
        status = self.settled(learned=4)
        self.assertEqual((status["in_flight"], status["submitted"]), (0, 1))

    def test_only_whole_runs_teach(self):
        self.start()
        self.end(self.submit(), 500, CANCELLED, total_cpus=0)
        job = self.submit()
        self.end(job, 10, REQUEUE)
        self.end(job, 10, NODE_FAIL)
        self.end(job, 10, RUNNING | RESIZING)
        self.end(job, 900)
        self.end(job, 5000, REQUEUE)
        self.stop()
        status = self.status()
        self.assertEqual((status["learned"], status["in_flight"]), (1, 0))
        self.assertAlmostEqual(status["request_accuracy"], 900 / 3600)

    def test_a_job_without_a_ticket_teaches_too(self):
        self.start()
        self.end({**self.submit(), "admin_comment": None}, 900)
        self.assertAlmostEqual(self.settled(learned=1)["request_accuracy"], 900 / 3600)

    def test_a_raised_limit_does_not_shorten_the_lesson(self):
        self.start()
        self.end(self.submit(time_limit=1), 900, time_limit=60)
        self.stop()
        status = self.status()
        self.assertEqual((status["learned"], status["in_flight"]), (1, 0))
        self.assertAlmostEqual(status["request_accuracy"], 900 / 3600)

    def test_a_ticket_serves_only_its_owner(self):
        self.start()
        theirs = self.submit(user_id=BOB)
        self.end({**self.request(), "job_id": 77, "submit_time": self.now()}, 900,
                 admin_comment=theirs["admin_comment"])
        status = self.settled(learned=1)
        self.assertEqual((status["in_flight"], status["users"]), (1, 2))

    def test_tickets_that_no_job_carries_are_dropped(self):
        self.start()
        self.pass_time(-HOUR)
        queued = self.submit()
        self.set_queue(queued)
        self.submit(name="only a test")
        self.pass_time(HOUR)
        self.submit(name="not in the queue yet")
        self.sync()
        self.assertEqual(self.status()["in_flight"], 2)
        self.end(queued, 100)
        self.assertEqual(self.settled(learned=1)["in_flight"], 1)
