from support import CommandTest

OFFERS = "hours_saved,extra_cost,accepted\n1.5,3,yes\n500,4000,no\n"
PAIRS = "first,second,ratio\nprice,speed,2\nspeed,memory,3\nmemory,price,1/6\n"
RATINGS = "price,start,rating\nlow,now,9\nlow,late,6\nhigh,now,5\nhigh,late,1\n"


class ValueTest(CommandTest):
    def value(self, method, text, *arguments):
        return self.json("value", method, self.write("in.csv", text), *arguments)

    def test_offers_give_the_same_valuation_however_they_are_saved(self):
        # A rate of 2 taken and one of 8 refused put the median at 4.
        for text in (
            OFFERS,
            OFFERS.replace(",", "\t").encode("utf-16"),
            "\ufeff" + OFFERS.replace("\n", "\r\n"),
            'My offers,,\n\nAccepted?,Hours saved,Extra cost\nY,1.5,$3\n,,\nN,500,"4,000"',
            "sep=;\nhours_saved;extra_cost;accepted\n1,5;3 €;TRUE\n500;4.000;FALSE\n",
            "hours\tcost\tdecision\n−1.5\t-3\trefused\n500\t4 000\trefused\n",
        ):
            self.assertAlmostEqual(self.value("offers", text)["valuation"], 4, places=5)

    def test_offers_without_a_trade_off_are_counted(self):
        done = self.qbid("value", "offers", "-", stdin=OFFERS + "1,0,yes\n")
        self.assertIn("skipped 1 that trade no time against money", done.stderr)
        self.assertIn("4.000", done.stdout)

    def test_state_gathers_decisions_and_survives_a_bad_file(self):
        header, first, second = OFFERS.splitlines(keepends=True)
        self.value("offers", header + first, "--state", "state")
        bad = self.write("bad.csv", header + second + "1,2,perhaps\n")
        self.assertRefused("bad.csv:3: 'perhaps'", "value", "offers", bad, "--state", "state")
        result = self.value("offers", header + second, "--state", "state")
        self.assertEqual(result, self.value("offers", OFFERS))
        self.assertEqual(result, self.json("value", "offers", "--state", "state"))

    def test_a_decision_counts_once_however_often_its_file_is_given(self):
        header, first, second = OFFERS.splitlines(keepends=True)
        once = self.value("offers", OFFERS, "--state", "state")
        for same in (OFFERS, OFFERS.replace(",", ";"), header + second + first):
            again = self.value("offers", same, "--state", "state")
            self.assertEqual(again, {**once, "skipped": 2})
        grown = self.value("offers", OFFERS + first + first, "--state", "state")
        self.assertEqual(grown["decisions"], 4)
        self.assertEqual(self.json("value", "offers", "in.csv", "in.csv")["decisions"], 4)

    def test_ahp_reads_a_list_or_a_matrix(self):
        for text in (
            PAIRS,
            ",price,speed,memory\nprice,1,2,6\nspeed,1/2,1,3\nmemory,1/6,1/3,1\n",
            "Survey\nCriteria;price;speed;memory;Notes\nSpeed;0,5;-;3;ok\nPrice;;;6\n",
        ):
            result = self.value("ahp", text)
            weights = {row["attribute"]: round(row["weight"], 9) for row in result["attributes"]}
            self.assertEqual(weights, {"price": 0.6, "speed": 0.3, "memory": 0.1})
            self.assertTrue(result["consistent"])

    def test_ahp_says_when_comparisons_go_in_a_circle(self):
        done = self.qbid("value", "ahp", "-", stdin=PAIRS.replace("1/6", "6"))
        self.assertIn("contradict", done.stdout)

    def test_conjoint_weighs_attributes(self):
        numbered = "ID,price,start,Rating\n1,low,now,9\n2,Low,late,6\n3,high,NOW,5\n4,high,late,1\n"
        for text in (RATINGS, numbered):
            result = self.value("conjoint", text)
            worths = [round(row["worth"], 9) for row in result["levels"]]
            self.assertEqual(worths, [2.25, -2.25, 1.75, -1.75])
            self.assertAlmostEqual(result["attributes"][0]["weight"], 4.5 / 8)
        self.assertIn("56.2%", self.qbid("value", "conjoint", "-", stdin=RATINGS).stdout)

    def test_bad_files_are_refused_with_the_cause(self):
        for method, text, words in (
            ("offers", "", "empty"),
            ("offers", "1,2,yes\n", "hours_saved, extra_cost and accepted"),
            ("offers", "hours;cost;accepted\n1;1.200;no\n", ":2: '1.200' under 'cost' could"),
            ("offers", OFFERS + "1,5,3,yes\n", ":4: 4 cells under 3 headings"),
            ("offers", OFFERS + "nan,3,yes\n", "is not a number"),
            ("offers", OFFERS + "1,,yes\n", ":4: 'extra_cost' is empty"),
            ("offers", b"hours,cost,accepted,note\n1,2,y,caf\xe9\n", ":2: not UTF-8"),
            ("offers", OFFERS + "1,1,y\n" * 100_000, "limit"),
            ("ahp", PAIRS + "disk,network,2\n", "links 'price' with 'disk'"),
            ("ahp", PAIRS + "price,speed,5\n", ":5: '5' under 'ratio' differs"),
            ("ahp", PAIRS + "speed,price,2\n", "the reverse must be 0.5"),
            ("ahp", ",a,b\na,1,01-Mar\n", ":2: '01-Mar' under 'b' is not a number"),
            ("ahp", ",a,b\na,1,2\nc,1,1\n", "no column is headed 'c'"),
            ("conjoint", "a,b,rating\nx,p,1\ny,q,2\nx,p,3\n", "do not vary 'b'"),
        ):
            self.assertRefused(words, "value", method, self.write("in.csv", text))
        self.assertRefused("cannot open", "value", "ahp", "missing.csv")
