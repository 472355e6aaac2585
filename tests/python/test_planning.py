import qbid
from support import PackageTest, command


def three_jobs():
    """On one processor, two jobs wait behind the first."""
    return qbid.Workload(
        (
            qbid.Job(id=name, user=name, cpus=1, wall_time=length),
            qbid.Outcome(submit=submit, start=submit, end=submit + length),
        )
        for name, submit, length in (("first", 0, 100), ("long", 1, 500), ("short", 2, 50))
    )


class Planning(PackageTest):
    def test_a_gpu_job_goes_to_the_gpu_node_and_a_limit_holds_another(self):
        cluster = qbid.Cluster()
        cluster.add_nodes("c[1-2]", cpus=8)
        cluster.add_nodes("g1", cpus=8, resources={"gpu:a100": 2})
        cluster.set_limit(qbid.Limit(user="*", resource="jobs", amount=1))
        planner = qbid.Planner(cluster)
        for key in (1, 2):
            planner.submit(key, qbid.Job(user="ada", cpus=2, wall_time=600, requests={"gpu:a100": 1}), now=key)
        self.assertEqual(planner.plan(5)[0], [1])
        self.assertEqual(planner.nodes(1), ["g1"])
        planner.start(1, 5)
        self.assertEqual(
            {job.key: job.reason for job in planner.queue(5)}, {1: qbid.Reason.RUNNING, 2: qbid.Reason.LIMIT}
        )
        with self.assertRaisesRegex(qbid.RefusedError, "gpu"):
            planner.submit(3, qbid.Job(gpus=3, wall_time=60), 6)

    def test_a_priority_rule_decides_the_schedule(self):
        site = qbid.Site(three_jobs(), cpus=1)
        self.assertEqual(list(qbid.replay(site, "easy", None).columns["start"]), [0, 100, 600])
        schedule = qbid.replay(site, "easy", None, priority=lambda job, now: -job.request)
        self.assertEqual(list(schedule.columns["start"]), [0, 150, 100])
        self.assertEqual(list(schedule.columns["job"]), ["first", "long", "short"])
        self.assertAlmostEqual(schedule.mean_wait, (149 + 98) / 3)

    def test_a_schedule_names_its_nodes(self):
        cluster = qbid.Cluster()
        cluster.add_nodes("n[1-3]", cpus=1)
        schedule = qbid.replay(qbid.Site(three_jobs(), cluster))
        self.assertEqual(sorted(schedule.columns["nodes"]), ["n1", "n2", "n3"])
        self.assertEqual(schedule.longest_wait, 0)

    def test_a_replay_agrees_with_the_command(self):
        theirs = command("replay", "--generate", 600, "--cpus", 256, "--seeds", 1, "--planner", "default", "--json")
        (default,) = (row for row in theirs["planners"] if row["planner"] == "default")
        ours = qbid.replay(qbid.Site(qbid.Workload.generate(600), cpus=256))
        self.assertAlmostEqual(ours.slowdown, default["slowdown"], places=4)
