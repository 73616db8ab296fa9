"""Both examples against a real model. Its words prove nothing, so the tools' outcomes are what is checked."""

import os
import unittest

from example import BOTH, run

URL = os.environ["CONTRACT_TEST_MODEL_URL"]


class LocalModel(unittest.TestCase):
    def test_a_lookup_finishes(self) -> None:
        for program in BOTH:
            with self.subTest(program):
                done = run(program, URL, "What is the status of order-1?")
                self.assertEqual((done.status, done.outcomes()), (0, ["get_order_status ok"]), done)
                self.assertIn('[get_order_status] ok: "order-1 has shipped to ann"', done.stdout)
                self.assertTrue(done.answer(), done)

    def test_an_approved_refund_happens_once(self) -> None:
        for program in BOTH:
            with self.subTest(program):
                done = run(program, URL, "Refund 500 cents for order-2.", b"y\n")
                self.assertEqual((done.status, done.outcomes()), (0, ["refund_order ok"]), done)
                self.assertEqual(done.refunds(), [(500, "order-2")])


if __name__ == "__main__":
    unittest.main()
