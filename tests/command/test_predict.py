"""qbid predict: one forecast, and the evidence for it."""

from support import CommandTest

START = 1700000000
JOB = """<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription>
<JobIdentification><JobName>solve</JobName></JobIdentification>
<Application><POSIXApplication xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl-posix">
<Executable>a.out</Executable><WallTimeLimit>{}</WallTimeLimit>
</POSIXApplication></Application></JobDescription></JobDefinition>"""


class Predict(CommandTest):
    def learn(self, model, run_times):
        """Ada's jobs, a day apart; the long ones are named solve."""
        rows = [
            f"{n},ada,{'solve' if run > 1000 else 'mesh'},{START + 86400 * n},{run},14400,1\n"
            for n, run in enumerate(run_times)
        ]
        log = self.write("log.csv", "job,user,name,submit,runtime,requested,cpus\n" + "".join(rows))
        self.qbid("profile", log, "--state", "s", "--model", model)

    def predict(self, *arguments):
        return self.json("predict", "--state", "s", *arguments)

    def test_the_last_job_of_the_log_counts(self):
        self.learn("last2", [100, 200, 400])
        answer = self.predict("--user", "ada", "--walltime", "1h", "--cpus", "2", "--elapsed", "100")
        self.assertEqual(
            [answer[key] for key in ("requested", "predicted", "bound", "cpu_time", "remaining")],
            [3600, 300, 3600, 600, 200],
        )
        self.assertEqual(answer["at"], START + 2 * 86400 + 400)
        self.assertEqual(
            [(row["job"], row["runtime"], row["weight"]) for row in answer["evidence"]],
            [("2", 400, 0.5), ("1", 200, 0.5)],
        )
        self.assertEqual(self.predict("--user", "ada", "--at", "now")["predicted"], 300)
        earlier = self.predict("--user", "ada", "--at", START + 2 * 86400 + 399)
        self.assertEqual(earlier["predicted"], 150)

    def test_the_default_model_leans_on_jobs_of_the_same_name(self):
        self.learn("neural", [7200 if n * n % 7 < 2 else 600 for n in range(400)])
        before = (self.folder / "s").read_bytes()
        job = "--user", "ada", "--walltime", "4h", "--name", "solve"
        answer = self.predict(*job, "--evidence", "3", "--quantile", "0.5")
        self.assertAlmostEqual(answer["predicted"], 7200, delta=400)
        self.assertEqual([row["level"] for row in answer["quantiles"]], [0.5])
        weights = [row["weight"] for row in answer["evidence"]]
        self.assertEqual(weights, sorted(weights, reverse=True))
        for row in answer["evidence"]:
            self.assertAlmostEqual(row["runtime"], 7200, delta=10)
        self.assertRegex(self.qbid("predict", "--state", "s", *job).stdout, r"Earlier job +Weight")
        stranger = self.qbid("predict", "--state", "s", "--user", "bob").stdout
        self.assertIn("no earlier job of this user", stranger)
        self.assertEqual((self.folder / "s").read_bytes(), before)

    def test_a_job_from_jsdl_with_options_on_top(self):
        self.learn("last2", [100, 200])
        job = self.write("job.jsdl", JOB.format(120))
        self.assertIn("names no user", self.qbid("predict", "--state", "s", job).stdout)
        self.assertEqual(self.predict(job, "--user", "ada")["predicted"], 120)
        self.assertEqual(self.predict(job, "--user", "ada", "--walltime", "1h")["predicted"], 150)
        two = self.write("two.jsdl", f"<jobs>{JOB.format(60)}{JOB.format(90)}</jobs>")
        self.assertRefused("holds 2 jobs", "predict", "--state", "s", two)
        self.assertEqual(self.predict(two, "--entry", "2")["requested"], 90)

    def test_mistakes_are_named(self):
        self.learn("last2", [100])
        self.assertRefused("--state is required", "predict", "--user", "ada", status=2)
        self.assertRefused("describe the job", "predict", "--state", "s", status=2)
        self.assertRefused("absent", "predict", "--state", "absent", "--user", "ada")
        for flag, value in [("--walltime", "-5"), ("--cpus", "0"), ("--quantile", "95"), ("--at", "x")]:
            self.assertRefused(flag, "predict", "--state", "s", "--user", "a", flag, value, status=2)
