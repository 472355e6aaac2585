"""Valuations, allowances and payments."""

from fake import ended, job
from support import ALICE, SiteTest, figures, gap

BIDDING = "[bidding]\nallowance = 100\nstrategy = truth\nfull-bid = 10"


class Bids(SiteTest):
    def setUp(self):
        super().setUp()
        self.warm()
        self.configure(BIDDING)
        self.plain = job(3, NumCPUs=3)
        self.bidder = job(4, NumCPUs=3, Comment="urgent qbid:valuation=5")

    def account(self):
        (alice,) = self.status()["accounts"]
        self.assertEqual(alice["uid"], ALICE)
        return alice

    def test_a_bid_wins_the_gap_and_is_paid_once(self):
        queue = gap()
        self.assertEqual(self.lifted(*queue, self.plain, self.bidder), ["4"])
        self.assertEqual(self.account()["spent"], 0)
        done = ended(self.bidder, 50)
        self.cycle(done)
        spent = self.account()["spent"]
        # It passed at most two jobs, with a bid of 5 an hour.
        self.assertTrue(0 < spent < 2 * 5 * 50 / 3600, spent)
        self.cycle(done)
        self.assertEqual((self.account()["spent"], self.account()["held"]), (spent, 0))

    def test_a_bid_that_bought_nothing_is_free(self):
        runner, first = gap()
        wide = {**self.bidder, "NumCPUs": 8}
        self.assertEqual(self.lifted(runner, first, wide), [])
        self.cycle(ended(wide, 50))
        self.assertEqual((self.account()["bids"], self.account()["spent"]), (1, 0))

    def test_without_an_allowance_or_a_readable_valuation_there_is_no_bid(self):
        for comment in ("qbid:valuation=2,5", "qbid:valuation=nan", "qbid:valuation=-1"):
            self.assertEqual(self.would_lift(*gap(), self.plain, {**self.bidder, "Comment": comment}), ["3"])
        self.configure()
        self.assertEqual(self.would_lift(*gap(), self.plain, self.bidder), ["3"])

    def notes(self):
        updates = self.cycle(gap()[1], self.bidder, field="AdminComment")
        return figures(dict(updates)["4"])

    def test_the_policy_and_the_full_bid_limit_a_bid(self):
        self.configure(BIDDING, policy="price = min(valuation, 2)", comments="yes")
        self.assertEqual(self.notes()["bid"], 2)
        self.configure(BIDDING.replace("full-bid = 10", "full-bid = 1"), comments="yes")
        self.bidder["Comment"] = "qbid:valuation=6"
        self.assertEqual(self.notes()["bid"], 3)

    def test_a_balance_is_not_shown_where_slurm_hides_usage(self):
        self.configure(BIDDING, comments="yes")
        self.assertAlmostEqual(self.notes()["balance"], 100, delta=1)
        self.slurm.set_settings(PrivateData="usage,users")
        self.assertNotIn("balance", self.notes())
        self.slurm.set_settings(PrivateData="jobs,usage")
        self.assertIn("balance", self.notes())
