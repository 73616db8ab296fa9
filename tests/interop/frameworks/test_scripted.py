"""Both examples against replies that a real model cannot be made to give."""

import unittest

from example import ASYNC_OPENAI, BOTH, RIG
from scripted import call, play, text

REFUND = '{"order_id":"order-2","amount_cents":500}'


class Both(unittest.TestCase):
    def test_both_send_the_same_strict_tools(self) -> None:
        from_rig, from_async_openai = (play(program, [])[1][0]["tools"] for program in BOTH)
        self.assertEqual(from_rig, from_async_openai)
        refund = from_rig[1]["function"]
        self.assertIs(refund["strict"], True)
        self.assertIs(refund["parameters"]["additionalProperties"], False)
        self.assertEqual(refund["parameters"]["properties"]["amount_cents"]["maximum"], 50_000)

    def test_an_approved_write_runs_once_and_the_model_gets_its_result(self) -> None:
        for program in BOTH:
            for typed in (b"y\n", b"Yes\r\n", b"y\ny\n"):
                with self.subTest(program, typed=typed):
                    done, requests = play(program, [call(REFUND)], typed)
                    self.assertEqual((done.status, done.outcomes()), (0, ["refund_order ok"]), done)
                    self.assertEqual(done.refunds(), [(500, "order-2")])
                    self.assertIn("Refund 500 cents on order-2", done.stderr)
                    _, turn, result = requests[1]["messages"]
                    self.assertEqual(result["tool_call_id"], turn["tool_calls"][0]["id"])
                    self.assertEqual(result["content"], '"500 cents were refunded"')

    def test_anything_but_yes_declines_and_the_model_is_told(self) -> None:
        for program in BOTH:
            for typed in (b"n\n", b"", b"\n", b"yes, but less\n"):
                with self.subTest(program, typed=typed):
                    done, requests = play(program, [call(REFUND)], typed)
                    self.assertEqual((done.status, done.questions(), done.refunds()), (0, 1, []), done)
                    told = requests[1]["messages"][-1]["content"].replace("\n", "\\n")
                    self.assertIn(f"[refund_order] approval_denied: {told}\n", done.stdout)

    def test_an_unreadable_answer_runs_nothing(self) -> None:
        for program in BOTH:
            with self.subTest(program):
                done, _ = play(program, [call(REFUND)], b"y\xff\n")
                self.assertEqual((done.outcomes(), done.refunds()), (["refund_order approval_required"], []))
                self.assertIn("No decision was recorded", done.stderr)

    def test_a_repeat_needs_an_approval_of_its_own(self) -> None:
        for program in BOTH:
            with self.subTest(program):
                done, _ = play(program, [call(REFUND), call(REFUND)], b"y\n")
                self.assertEqual(done.outcomes(), ["refund_order ok", "refund_order approval_denied"], done)
                self.assertEqual(done.refunds(), [(500, "order-2")])
                self.assertIn("This is a repeat", done.stderr)

    def test_a_declined_write_is_not_asked_again(self) -> None:
        for program in BOTH:
            with self.subTest(program):
                done, _ = play(program, [call(REFUND), call(REFUND)], b"n\ny\n")
                self.assertEqual(done.outcomes(), ["refund_order approval_denied"] * 2, done)
                self.assertEqual((done.questions(), done.refunds()), (1, []))

    def test_a_call_that_a_gate_stops_never_reaches_the_person(self) -> None:
        for program in BOTH:
            for arguments, code in (
                ('{"order_id":"order-2","amount_cents":50001}', "invalid_arguments"),
                ('{"order_id":"order-2","amount_cents":5,"user":"bob"}', "invalid_arguments"),
                ('{"order_id":"order-9","amount_cents":5}', "not_authorized"),
            ):
                with self.subTest(program, arguments=arguments):
                    done, _ = play(program, [call(arguments)], b"y\n")
                    self.assertEqual((done.status, done.outcomes()), (0, [f"refund_order {code}"]), done)
                    self.assertEqual((done.questions(), done.refunds()), (0, []))

    def test_cut_off_arguments_are_never_completed(self) -> None:
        for program in BOTH:
            for finish in ("length", "tool_calls"):
                with self.subTest(program, finish=finish):
                    done, requests = play(program, [call(REFUND[:-2], finish=finish)], b"y\n")
                    self.assertTrue(requests, done)
                    self.assertEqual((done.questions(), done.refunds()), (0, []), done)

    def test_a_model_that_never_answers_is_stopped(self) -> None:
        for program in BOTH:
            with self.subTest(program):
                done, requests = play(program, [call('{"order_id":"order-1"}', "get_order_status")] * 9)
                self.assertEqual((done.status, len(requests)), (1, 5), done)

    def test_the_answer_stays_text_in_the_terminal(self) -> None:
        for program in BOTH:
            with self.subTest(program):
                done, _ = play(program, [text("a\x1b[2J\nb")])
                self.assertEqual(done.stdout, "> a\\u001b[2J\n> b\n")


class Differences(unittest.TestCase):
    """What examples/frameworks/README.md says that rig decides before the toolbox sees a call."""

    def test_a_duplicate_key_is_merged_by_rig_and_otherwise_refused(self) -> None:
        script = [call('{"order_id":"order-2","amount_cents":1,"amount_cents":900}')]
        done, _ = play(RIG, script, b"y\n")
        self.assertIn("Refund 900 cents on order-2", done.stderr)
        self.assertEqual(done.refunds(), [(900, "order-2")])
        done, _ = play(ASYNC_OPENAI, script, b"y\n")
        self.assertEqual((done.outcomes(), done.refunds()), (["refund_order invalid_arguments"], []))

    def test_an_unknown_tool_fails_the_run_in_rig_and_is_otherwise_answered(self) -> None:
        script = [call("{}", "close_account")]
        done, _ = play(RIG, script)
        self.assertEqual((done.status, done.outcomes()), (1, []), done)
        self.assertIn("close_account", done.stderr)
        done, _ = play(ASYNC_OPENAI, script)
        self.assertEqual((done.status, done.outcomes()), (0, ["close_account unsupported_tool"]), done)

    def test_a_whole_call_in_a_cut_off_reply_is_dispatched_only_by_rig(self) -> None:
        script = [call(REFUND, finish="length")]
        done, _ = play(RIG, script, b"n\n")
        self.assertEqual(done.outcomes(), ["refund_order approval_denied"], done)
        done, _ = play(ASYNC_OPENAI, script, b"n\n")
        self.assertEqual((done.status, done.outcomes()), (1, []), done)
        self.assertIn("the model stopped early", done.stderr)


if __name__ == "__main__":
    unittest.main()
