import csv
import pathlib
import subprocess

from support import CommandTest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
OUR_SCHEMA = SOURCE / "lib/jsdl/qbid.xsd"
SAMPLES = SOURCE / "tests/fuzz/corpus/jsdl"
CAUSES = {
    "reject:bad-number": "is not a number",
    "reject:wrong-namespace": "wrong namespace",
    "reject:undeclared-prefix": "is not defined",
    "reject:no-job-definition": "no JobDefinition",
}


class JsdlTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.need_jsdl()

    def new(self, name, *flags):
        self.qbid("jsdl", "new", "-o", name, *flags)
        return self.folder / name

    def show(self, path, *flags):
        return self.json("jsdl", "show", path, *flags)

    def assertShows(self, path, **expected):
        shown = self.show(path)
        self.assertEqual({key: shown[key] for key in expected}, expected)

    def assertValid(self, paths):
        """Against the standard's schemas alone, and together with ours."""
        standard = self.data("jsdl/xsd/all.xsd")
        both = self.write(
            "both.xsd",
            f"""<schema xmlns="http://www.w3.org/2001/XMLSchema"><include schemaLocation="{standard}"/>
            <import namespace="urn:libqbid:jsdl:1" schemaLocation="{OUR_SCHEMA}"/></schema>""",
        )
        for schema in standard, both:
            result = subprocess.run(
                ["xmllint", "--nonet", "--noout", "--schema", schema, *paths], capture_output=True, text=True
            )
            faults = [line for line in result.stderr.splitlines() if not line.endswith("validates")]
            self.assertEqual(result.returncode, 0, "\n".join(faults))

    def rewrite(self, path):
        """Writes a document again, and checks that it reads the same."""
        copy = self.new(path.name, "--from", path)
        before, after = (self.show(each, "--limit", 3) for each in (path, copy))
        del before["notes"], after["notes"]
        self.assertEqual(after, before)
        return copy

    def test_real_documents_give_the_expected_values_and_are_written_back_valid(self):
        copies = []
        for folder in self.data("jsdl/corpus"), self.data("jsdl/edge"):
            lines = (folder / "expected.tsv").read_text().splitlines()
            for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
                path, verdict = folder / row.pop("file"), row.pop("verdict")
                del row["schema_valid"]
                with self.subTest(path.name):
                    if verdict != "ok":
                        self.assertRefused(CAUSES[verdict], "jsdl", "show", path)
                        continue
                    shown = self.show(path, "--limit", 1)
                    self.assertEqual({key: "-" if shown[key] is None else str(shown[key]) for key in row}, row)
                    copies.append(self.rewrite(path))
        self.assertValid(copies)

    def test_our_samples_are_written_back_valid(self):
        self.assertValid([self.rewrite(SAMPLES / f"{name}.jsdl") for name in ("full", "untidy", "offer", "bid")])

    def test_a_job_from_flags(self):
        path = self.new(
            "a.jsdl", "--name", " =1+1 <b>&é", "--id", "17", "--cpus", 8, "--memory", "4GiB", "--walltime", "90m",
            "--os", "Rocky", "--arch", "aarch64", "--env", "A=b=c", "--valuation", 2.5, "--depends-on", "16",
            "--stage-in", "in=file:///in?x=1", "--range", "individual_cpu_count=<2|>=16|4|(6,8]",
            "--", "echo", "-n", "", "a b",
        )  # fmt: skip
        self.assertShows(
            path, job_name=" =1+1 <b>&é", id="17", total_cpu_count="=8", memory=4 << 30, wall_time_limit="<=5400",
            os_name="Rocky", cpu_arch="aarch64", environment=["A=b=c"], valuation=2.5, dependencies=["16"],
            individual_cpu_count="<2|>=16|=4|(6,8]", executable="echo", arguments=["-n", "", "a b"], n_jobs=1,
        )  # fmt: skip
        self.assertEqual(self.show(path)["staging"][0]["source"], "file:///in?x=1")
        self.assertRegex(self.qbid("jsdl", "show", "-", stdin=path.read_bytes()).stdout, r"wall_time +5400\n")
        self.assertValid([path])

    def test_what_a_job_needs_of_a_cluster(self):
        path = self.new(
            "a.jsdl", "--request", "gpu:a100=2/node", "--request", "memory=1G", "--features", "ib&rome", "--exclusive",
            "--reservation", "course", "--earliest-start", "2027-01-01T00:00:00Z", "--tasks", 9, "--max-running-tasks", 3,
            "--after-success", "a", "--after-failure", "b", "--depends-on", "c", "--account", "phys", "--partition", "x,y",
        )  # fmt: skip
        self.assertShows(
            path, features="ib&rome", reservation="course", earliest_start=1798761600, max_running_tasks=3, exclusive=1,
            requests=[dict(name="gpu:a100", amount=2, per="node"), dict(name="memory", amount=1 << 30, per="job")],
            dependencies=["c", "a", "b"], after_success=["a"], after_failure=["b"], project="phys", queue="x,y", notes=[],
        )  # fmt: skip
        self.assertValid([path])

    def test_the_answer_comes_first(self):
        job = self.new("job.jsdl", "--cpus", 8, "--memory", "4GiB", "--walltime", "90m")
        offers = [self.new(f"{cpus}.jsdl", "--provider", "--cpus", cpus) for cpus in (1, 8)]
        for answer, *command in [
            ("This is a job with 8 processors, 4.0 GiB of memory and up to 90 minutes.", "show", job),
            ("This is a provider's offer with 1 processor.", "show", offers[0]),
            ("The job fits 1 of 2 providers.", "match", job, *offers),
        ]:
            self.assertTrue(self.qbid("jsdl", *command).stdout.startswith(answer + "\n\n"))
            self.assertEqual(next(iter(self.json("jsdl", *command).items())), ("answer", answer))

    def test_a_final_bid_keeps_the_valuation_secret(self):
        job = self.new("job.jsdl", "--valuation", 7, "--max-bid", 9, "--", "true")
        self.assertShows(self.new("bid.jsdl", "--from", job, "--bid", 3), kind="bid", bid=3, valuation=None, max_bid=None)
        self.assertRefused("highest bid", "jsdl", "new", "--from", job, "--bid", 10, status=2)

    def test_matching_says_why_not(self):
        (self.folder / "sellers").mkdir()
        self.new("sellers/big.jsdl", "--provider", "--cpus", 64, "--os", "linux", "--cost", 1, "--charging", "slot")
        self.new("sellers/small.XML", "--provider", "--name", "tiny", "--cpus", 4)
        self.write("sellers/README", "")
        job = self.new("job.jsdl", "--cpus", 8, "--os", "LINUX", "--", "true")
        self.assertShows("sellers/big.jsdl", kind="offer", cpus=64, cost=1, charging="slot")
        self.assertEqual(
            [tuple(row.values()) for row in self.json("jsdl", "match", job, "sellers")["matches"]],
            [("job", "big", True, None), ("job", "tiny", False, "CPUs: the job needs =8, and the resource can give 4")],
        )
        self.assertIn("skipped 1", self.qbid("jsdl", "match", job, "sellers").stderr)
        self.assertRefused("offer, not a job", "jsdl", "match", "sellers", job)

    def test_a_sweep_shows_all_of_its_jobs(self):
        path = SAMPLES / "sweep.jsdl"
        self.assertEqual([job["job_name"] for job in self.show(path)["jobs"]][:4], ["run-1-a", "run-1-b", "run-3-a", "run-3-b"])
        self.assertEqual(self.show(path, "--job", 5)["cpus"], 16)
        self.assertEqual(self.show(path, "--no-sweeps")["n_jobs"], 1)
        self.assertIn("and 3 more", self.qbid("jsdl", "show", path, "--limit", 2).stdout)

    def test_a_document_replaces_only_a_document(self):
        for name in "first", "second":
            self.assertShows(self.new("job.jsdl", "--name", name), job_name=name)
        self.assertRefused("not a JSDL document", "jsdl", "new", "-o", self.write("run.sh", "true"), status=2)

    def test_mistakes_are_refused(self):
        self.assertRefused("nowhere.jsdl", "jsdl", "show", "nowhere.jsdl")
        self.assertRefused("is empty", "jsdl", "show", "-")
        self.assertRefused("no *.jsdl", "jsdl", "match", ".", ".")
        for words, *flags in [
            ("need --provider", "--cost", 1),
            ("an offer takes only", "--provider", "--valuation", 1),
            ("an offer takes only", "--provider", "--after-end", 1),
            ("NAME=N", "--request", "gpu"),
            ("holds no value", "--range", "total_cpu_count=[8,2]"),
            ("NAME=value", "--env", "PATH"),
            ("control character", "--name", "a\x07"),
        ]:
            self.assertRefused(words, "jsdl", "new", *flags, status=2)
