"""Valuations, bids and allowances."""

from support import *

TRUTHFUL = "[bidding]\nallowance = 10\nsavings = 25\nfull-bid = 4\nstrategy = truth\n"


class Bids(SiteTest):
    def bid(self, valuation, **fields):
        return self.submit(comment=f"my run; qbid:valuation={valuation}", **fields)

    def account(self):
        self.sync()
        return self.status()["accounts"][0]

    def test_bidding_is_off_until_the_site_configures_it(self):
        self.configure("[profiler]\nmodel = request", policy="score = -valuation * flow_time")
        self.start()
        job = self.bid(1000)
        self.assertNotIn("bid", tag(job))
        self.assertEqual(job["site_factor"], self.submit()["site_factor"])
        self.assertEqual(
            self.logged("user"), ["user: qbid: the job makes no bid: the site gives no allowance"]
        )

    def test_no_bids_are_taken_where_no_job_can_be_charged(self):
        self.set_cluster(JobCompType="jobcomp/filetxt")
        self.configure(TRUTHFUL)
        self.start()
        self.assertNotIn("bid", tag(self.bid(1)))
        self.assertIn("jobcomp/lua", self.status()["no_bidding"])

    def test_a_bid_buys_its_share_of_the_head_start_that_is_left(self):
        self.configure(TRUTHFUL + "[profiler]\nmodel = request")
        self.start()
        plain = self.submit()["site_factor"]
        self.assertAlmostEqual(self.bid(1)["site_factor"], plain + (10000 - plain) / 4, delta=1)
        richest = self.bid(1e9)
        self.assertEqual((tag(richest)["bid"], richest["site_factor"]), (4, 10000))
        plain = self.submit(min_cpus=2)["site_factor"]
        wide = self.bid(1, min_cpus=2)["site_factor"]
        self.assertAlmostEqual(wide, plain + (10000 - plain) / 8, delta=1)

    def test_the_request_is_held_and_the_run_is_paid(self):
        self.configure(TRUTHFUL)
        self.start()
        job = self.bid(2, time_limit=120)
        self.assertEqual(self.account()["held"], 4)
        self.end(job, HOUR // 4, REQUEUE)
        self.end(job, HOUR // 2)
        account = self.account()
        self.assertEqual((account["held"], account["spent"], account["bids"]), (0, 1.5, 1))

    def test_bids_stay_within_the_allowance(self):
        self.configure(TRUTHFUL)
        self.start()
        self.assertEqual(tag(self.bid(3, array_inx="1-3"))["bid"], 3)
        self.assertAlmostEqual(tag(self.bid(3))["bid"], 1, delta=0.02)
        self.assertNotIn("bid", tag(self.bid(3, time_limit=600)))
        self.assertIn("allowance is spent", self.logged("user")[0])
        self.assertEqual(tag(self.bid(3, user_id=BOB))["bid"], 3)

        self.pass_time(30 * DAY)
        self.assertAlmostEqual(tag(self.bid(3, time_limit=600))["bid"], (25 - 10) / 10, delta=0.01)

    def test_a_submission_that_never_became_a_job_costs_nothing(self):
        self.configure(TRUTHFUL)
        self.start()
        self.pass_time(-HOUR)
        self.bid(2)
        account = self.account()
        self.assertEqual((account["held"], account["spent"]), (0, 0))

    def test_a_second_tag_does_not_save_the_payment(self):
        self.configure(TRUTHFUL)
        self.start()
        copied_by_the_site = "qbid:ticket=0123456789abcdef,estimate=1,bound=1,bid=0.001"
        self.end(self.bid(2, admin_comment=copied_by_the_site), HOUR)
        self.assertEqual(self.account()["spent"], 2)

    def test_the_policy_limits_valuations(self):
        policy = 'when queue == "brief": admit = false\nprice = min(valuation, 1.5)'
        self.configure(TRUTHFUL, policy=policy)
        self.start()
        self.assertEqual([tag(self.bid(value))["bid"] for value in (1, 3)], [1, 1.5])
        self.assertNotIn("bid", tag(self.bid(1, partition="brief")))
        self.assertNotIn("bid", tag(self.submit()))

    def test_a_malformed_valuation_is_explained_to_the_user(self):
        self.configure(TRUTHFUL)
        self.start()
        values = ["", "-1", "0", "nan", "inf", "1e999", "2,5", "2k", "%s\n"]
        for value in values:
            self.assertNotIn("bid", tag(self.bid(value)))
        advice = "user: qbid: the job makes no bid: write the valuation as in qbid:valuation=2.5"
        self.assertEqual(self.logged("user"), [advice] * len(values))
        self.assertEqual(self.logged("error"), [])

    def test_the_strategy_learns_not_to_pay_where_nobody_waits(self):
        self.configure("[bidding]\nallowance = 1000\nfull-bid = 4")
        self.start()
        bids = [tag(self.end(self.bid(4), HOUR))["bid"] for _ in range(300)]
        self.assertLessEqual(max(bids), 4)
        self.assertLess(sum(bids[-50:]) / 50, 3)

    def test_open_bids_survive_a_crash_and_a_change_of_strategy(self):
        self.configure(TRUTHFUL)
        self.start()
        job = self.bid(2)
        self.settled(submitted=1)
        self.kill()
        self.start()
        self.stop()
        self.configure(TRUTHFUL.replace("truth", "adaptive"))
        self.start()
        self.assertEqual(self.account()["held"], 2)
        other = self.bid(2)
        self.end(job, HOUR // 2)
        account = self.account()
        self.assertEqual(account["spent"], 1)
        self.assertAlmostEqual(account["held"], tag(other)["bid"], places=4)
