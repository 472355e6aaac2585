"""Logs as they lie on a disk: packed, re-encoded, overlapping and among other files."""

import bz2
import gzip
import lzma

from support import CommandTest, csv_rows

HEADER = "JobID|User|Submit|Start|End|AllocCPUS|NodeList|State\n"
LOG = HEADER + "".join(f"{i}|zoë😀|{i}|{i + 5}|{i * 3 + 9}|4|n2,n1|FAILED\n" for i in range(1, 3000))


def zstd_frame(data):
    """A frame of raw blocks, which needs no compressor."""
    blocks = [data[i : i + 1024] for i in range(0, len(data), 1024)]
    return b"\x28\xb5\x2f\xfd\x00\x00" + b"".join(
        (len(block) << 3 | (i == len(blocks) - 1)).to_bytes(3, "little") + block
        for i, block in enumerate(blocks)
    )


PACKERS = (gzip.compress, lzma.compress, bz2.compress, zstd_frame)


class LogFilesTest(CommandTest):
    def rows(self, *arguments):
        return csv_rows(self.qbid("log", "--all-columns", *arguments).stdout)

    def test_any_compression_or_utf16_gives_the_same_jobs(self):
        expected = self.qbid("log", "-", stdin=LOG).stdout
        self.assertEqual(csv_rows(expected)[-1]["user"], "zoë😀")
        plain = LOG.encode()
        forms = [pack(plain[:999]) + pack(plain[999:]) for pack in PACKERS]
        forms += [("\ufeff" + LOG).encode(order) for order in ("utf-16-le", "utf-16-be")]
        for form in forms + [lzma.compress(forms[-1])]:
            self.assertEqual(self.qbid("log", self.write("log", form)).stdout, expected)
            self.assertEqual(self.qbid("log", "-", stdin=form).stdout, expected)

    def test_a_packed_log_that_is_cut_or_changed_is_refused(self):
        for pack in PACKERS:
            packed = pack(LOG.encode())
            self.assertRefused("truncated", "log", self.write("log", packed[:-20]))
        changed = gzip.compress(LOG.encode(), 0).replace(b"|4|", b"|5|", 1)
        self.assertRefused("damaged", "log", self.write("log", changed))
        self.assertRefused("truncated", "log", self.write("log", LOG.encode("utf-16")[:-1]))

    def test_a_bomb_is_refused_in_each_format(self):
        for pack in PACKERS[:3]:
            bomb = pack(HEADER.encode()) + pack(b"\n" * 100_000) * 2000
            self.assertRefused("no job follows", "log", self.write("bomb", bomb))

    def test_a_folder_may_hold_other_files_but_no_damaged_log(self):
        (self.folder / "logs").mkdir()
        self.write("logs/README", "The columns are\n" + HEADER)
        self.write("logs/rotate.sh", "#!/bin/sh\nexit 0\n")
        self.assertRefused("no jobs; left out logs/README", "log", "logs")
        self.write("logs/jobs.xz", lzma.compress(LOG.encode()))
        done = self.qbid("log", "logs")
        self.assertEqual(len(csv_rows(done.stdout)), 2999)
        self.assertIn("left out logs/rotate.sh", done.stderr)
        self.write("logs/more", HEADER + "1|al|soon|5|9|4||FAILED\n")
        self.assertRefused("logs/more:2", "log", "logs")

    def test_tasks_whose_identifiers_were_cut_are_each_a_job(self):
        head = "JobID         User Submit Start   End\n------------ ----- ------ ----- -----\n"
        task = "12345678_10+    al    100   110   {}\n"
        step = "12345678_10+          110   110   200\n"
        self.write("a", head + task.format(200) + step + task.format(200) + task.format(300))
        self.write("b", head + task.format(200) * 3 + task.format(400))
        self.assertEqual([row["end"] for row in self.rows("a")], ["200", "200", "300"])
        ends = sorted(row["end"] for row in self.rows("a", "b"))
        self.assertEqual(ends, ["200", "200", "200", "300", "400"])

    def test_a_resized_job_is_one_job(self):
        self.write("a", HEADER + "7|al|0|10|100|8|n[1-2]|RESIZING\n8|bo|50|50|60|1|n3|FAILED\n")
        self.write("b", HEADER + "7|al|400|400|500|2|n1|COMPLETED\n7|al|100|100|400|4|n1|RESIZING\n")
        job, _ = self.rows("b", "a", "a")
        shown = [job[key] for key in ("submit", "start", "end", "runtime", "cpus", "status")]
        self.assertEqual(shown, ["0", "10", "500", "490", "8", "completed"])

    def test_every_column_is_read_back_and_pseudonyms_hide_the_nodes(self):
        self.write(
            "a",
            "JobID|User|Submit|Eligible|Start|End|ReqTRES|AllocTRES|NodeList|Reservation|State|Odd\n"
            "1|al|0|5|10|20|cpu=1,gres/gpu:a100=2|cpu=8,mem=1G,node=2|gpu9,gpu10|lab|OOM|x\n",
        )
        done = self.qbid("log", "--all-columns", "a")
        self.assertIn("ignored the column Odd", done.stderr)
        self.assertEqual(self.json("log", "a")["log"]["ignored_columns"], ["Odd"])
        (job,) = csv_rows(done.stdout)
        shown = [job[key] for key in ("eligible", "node_list", "requests", "out_of_memory")]
        self.assertEqual(shown, ["5", "gpu[9-10]", "gpu:a100=2", "1"])
        again = self.qbid("log", "--all-columns", "-", stdin=done.stdout)
        self.assertEqual((again.stdout, again.stderr), (done.stdout, ""))
        (job,) = self.rows("a", "--pseudonyms")
        self.assertEqual((job["node_list"], job["reservation"]), ("n[1-2]", "1"))

    def test_published_tables_need_no_options(self):
        for name, columns in (
            ("alcf-theta", "cpus=cpu_num,nodes=node_num,gpus=gpu_num,requested=wall_time"),
            ("graham-2021", "job=job_unique_id,user=account_id,queue=partition_id_x"),
        ):
            with gzip.open(self.data(f"csv/{name}.csv.gz")) as table:
                self.write("a", b"".join(table.readlines(100_000)))
            self.assertEqual(self.rows("a"), self.rows("a", "--columns", columns))
