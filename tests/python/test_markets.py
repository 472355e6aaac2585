import pickle

import qbid
from support import PackageTest, command


class Truthful(qbid.CustomStrategy):
    def __init__(self):
        super().__init__()
        self.utilities = []

    def price(self, job, terms, context):
        return terms.valuation

    def learn(self, decision, outcome, utility):
        self.utilities.append((outcome.paid, utility))


def highest_bid_first(now, jobs, providers):
    job = max(jobs, key=lambda job: job.bid)
    return qbid.Award(ticket=job.ticket, provider=providers[0].provider, price=job.bid)


class Markets(PackageTest):
    def test_a_strategy_in_python_bids_learns_and_is_saved(self):
        strategy = Truthful()
        ticket, bid = strategy.bid(qbid.Job(valuation=4, wall_time=3600), qbid.Context(now=0))
        offers = [qbid.Offer(provider=7, start=0, payment=3), qbid.Offer(provider=8, start=0, payment=1)]
        self.assertEqual((bid.price, strategy.select_offer(ticket, offers).provider), (4, 8))
        strategy.utilities.append("kept")
        loaded = pickle.loads(pickle.dumps(strategy))
        loaded.update(ticket, qbid.Outcome(start=0, end=1800))
        self.assertEqual(loaded.utilities, ["kept", (1, -3)])

    def test_a_mechanism_in_python_orders_and_charges(self):
        market = qbid.Market(highest_bid_first)
        market.add_provider()
        for price in (1, 5, 3):
            market.complete_after(market.accept(qbid.Job(wall_time=3600), qbid.Bid(price=price), tag=price), 3600)
        ended = [(notice.tag, notice.time, notice.outcome.paid) for notice in market.advance() if notice.outcome]
        self.assertEqual(ended, [(5, 3600, 5), (3, 7200, 3), (1, 10800, 1)])

    def test_an_experiment_with_a_truthful_strategy_of_ones_own_equals_truth(self):
        own = Truthful()
        ours = qbid.experiment(consumers="own=1,truth=4", strategies=[own], workload="paper1", machines=5)
        theirs = command(
            "market",
            "--workload",
            "paper1",
            "--machines",
            5,
            "--mechanism",
            "dlgm",
            "--consumers",
            "truth=5",
            "--seeds",
            1,
            "--json",
        )
        self.assertAlmostEqual(ours.score.cost / theirs["mechanisms"][0]["cost"], 1, places=6)
        self.assertEqual(len(own.utilities), ours.groups["own"].completed)
        self.assertAlmostEqual(ours.columns["paid"].sum(), 0, places=4)

    def test_an_experiment_takes_a_mechanism_in_python(self):
        result = qbid.experiment(qbid.Market(highest_bid_first), consumers="truth=5", workload="paper1", count=60)
        columns = result.columns
        self.assertAlmostEqual(columns["paid"].sum() / (columns["bid"] * columns["run_time"] / 3600).sum(), 1)

    def test_a_q_table_is_seeded_and_read(self):
        strategy, job = qbid.Strategy("q", epsilon=0), qbid.Job(valuation=10, wall_time=3600)
        table = qbid.QTable()
        table.set(strategy.job_class(job), 93, value=5, visits=100)
        strategy.set_qtable(table)
        self.assertAlmostEqual(strategy.bid(job)[1].price, 9.3)
        self.assertEqual(list(strategy.qtable().columns()["action"]), [93])

    def test_the_laboratory_takes_traders_in_python(self):
        result = qbid.lab(buyers=[(Truthful, 2), "zip"], periods=4)
        trades = result.trades
        self.assertEqual([group.label for group in result.groups], ["custom", "zip", "zip"])
        self.assertIn(0, trades["buyer_group"])
        self.assertTrue(
            ((trades["seller_limit"] <= trades["price"]) & (trades["price"] <= trades["buyer_limit"])).all()
        )
