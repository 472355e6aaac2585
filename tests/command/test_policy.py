import os

from support import CommandTest

POLICY = """\
when name ~ /^render-/ and cpus >= 16: class = "render"
when queue == "debug":                 price = 2 * valuation
price = valuation
when wall_time > 48h:                  admit = false
score = -price * flow_time - payment
"""

JOB = """<JobDefinition xmlns="http://schemas.ggf.org/jsdl/2005/11/jsdl"><JobDescription>
<JobIdentification><JobName>render-7</JobName></JobIdentification>
<Resources><TotalCPUCount><Exact>32</Exact></TotalCPUCount></Resources>
</JobDescription></JobDefinition>"""


class Policy(CommandTest):
    def decide(self, *arguments, policy=POLICY, **more):
        result = self.json("policy", self.write("site.policy", policy), *arguments, **more)
        return {row["output"]: (row["value"], row["line"]) for row in result["decisions"]}

    def test_counts_the_rules(self):
        result = self.qbid("policy", self.write("site.policy", POLICY))
        self.assertIn("2 price, 1 class, 1 score, 1 admit", result.stdout)

    def test_shows_the_rules_that_fire(self):
        job = "--queue debug --valuation 3 --walltime 3d --wait 90m --runtime 0:30:00 --payment 1"
        self.assertEqual(
            self.decide(*job.split()),
            {"price": (6, 2), "class": (None, None), "score": (-13, 5), "admit": (False, 4)},
        )

    def test_takes_a_job_from_jsdl(self):
        self.need_jsdl()
        self.assertEqual(self.decide(self.write("job.jsdl", JOB))["class"], ("render", 1))

    def test_the_answer_says_why_a_job_is_refused(self):
        self.write("site.policy", "when gpus > 2 and memory > 1TiB: admit = false")
        self.assertRegex(self.qbid("policy", "site.policy", "--gpus", 1).stdout, "^The job is admitted")
        answer = self.json("policy", "site.policy", "--request", "gpu:a100=2/node", "--nodes", 2)["answer"]
        self.assertRegex(answer, r"^The job is not admitted \(site.policy:1: .*memory is not known")

    def test_the_hour_is_local(self):
        paris = {**os.environ, "TZ": "Europe/Paris"}
        for now in "2027-01-31T08:00", "2027-01-31 07:00:00Z", "1801378800":
            decided = self.decide("--cpus=1", "--now", now, policy="price = hour", env=paris)
            self.assertEqual(decided["price"], (8, 1))

    def test_sizes_and_durations_have_units(self):
        for option, text, expression, value in [
            ("--memory", "1.5G", "memory", 1.5 * 2**30),
            ("--memory", "2 MB", "memory", 2e6),
            ("--walltime", "1h30m", "wall_time", 1.5),
            ("--walltime", "1-12:00:00", "wall_time", 36),
            ("--walltime", "1800", "wall_time", 0.5),
            ("--walltime", "unlimited", "min(wall_time, 5)", 5),
        ]:
            with self.subTest(text):
                self.assertEqual(self.decide(option, text, policy=f"price = {expression}")["price"][0], value)

    def test_unclear_values_are_bad_usage(self):
        path = self.write("site.policy", POLICY)
        for option, text, words in [
            ("--walltime", "1:30", "not a clear duration"),
            ("--walltime", "-5", "negative"),
            ("--walltime", "0", "above 0"),
            ("--cpus", "nan", "not a number"),
            ("--memory", "4 lots", "not a size"),
            ("--deadline", "01/02/2027", "not a date"),
        ]:
            with self.subTest(text):
                self.assertRefused(words, "policy", path, f"{option}={text}", status=2)

    def test_a_mistake_is_located(self):
        self.write("site.policy", "price = 1\nscore = -prise\n")
        self.assertRefused("site.policy:2:10: unknown name 'prise'", "policy", "site.policy")
        self.assertRefused("absent.policy: cannot open", "policy", "absent.policy")
