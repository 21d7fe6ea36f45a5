"""Which faults are retried, which stop a run, and what is said about them."""

import os
import resource
import socket
import threading
import time
from email.utils import formatdate

from probing import APIS, HELLO, KEY, SOON, ClientTest, Flood, Say, Silence, Status, error


class Retries(ClientTest):
    def test_passing_faults_are_retried_with_the_same_request(self):
        overloaded = Status(529, {"type": "error", **error("Overloaded", type="overloaded_error")}, SOON)
        others = [Status(code, "<html>Bad gateway</html>", SOON) for code in (408, 409, 429, 500, 502, 503)]
        for api in APIS:
            server = self.serve(overloaded, *others, "Hi.")
            self.assert_said(self.ask(api=api, retries=7), "Hi.")
            self.assertEqual([call.body for call in server.calls], [server.calls[0].body] * 8)
            self.assertIn("HTTP 529: Overloaded; trying again in 0.001 s", self.notices[0])

    def test_the_wait_is_the_one_that_the_server_asks_for(self):
        self.serve(
            Status(429, error("Slow down."), {"Retry-After": 1}),
            Status(429, error("Slow down."), {"Retry-After": 100, "retry-after-ms": 20}),
            "Hi.",
        )
        self.assert_said(self.ask(), "Hi.")
        self.assertEqual([notice.rpartition(" in ")[2] for notice in self.notices], ["1 s", "0.02 s"])

    def test_a_wait_of_more_than_two_minutes_stops_the_run(self):
        for wait in (3600, formatdate(time.time() + 3600, usegmt=True)):
            server = self.serve(Status(429, error("Slow down."), {"Retry-After": wait}))
            self.assert_failed(self.ask(), "unavailable", "Slow down.", "asks for a wait of 3")
            self.assertEqual(len(server.calls), 1)

    def test_waits_double_and_the_attempts_are_counted(self):
        self.serve(Status(503, error("Busy."), {"x-request-id": "req_7"}))
        answer = self.ask(retries=2)
        self.assert_failed(
            answer, "unavailable", f"scripted at {self.server.url}", "req_7", "after 3 attempts"
        )
        first, second = (float(notice.split()[-2]) for notice in self.notices)
        self.assertTrue(0.375 <= first <= 0.5 and 0.75 <= second <= 1, self.notices)

    def test_the_server_may_say_whether_to_retry(self):
        server = self.serve(
            Status(400, "", {"x-should-retry": "true", **SOON}), Status(500, "", {"x-should-retry": "false"})
        )
        self.assert_failed(self.ask(), "unavailable", "HTTP 500")
        self.assertEqual(len(server.calls), 2)

    def test_lasting_faults_are_not_retried(self):
        spend = {"error_code": "enforced_spend_limit_reached"}
        cases = [
            (429, error("You exceeded your quota.", type="insufficient_quota"), "denied", "your quota"),
            (429, error("Limit reached.", type="rate_limit_error", details=spend), "denied", "Limit reached"),
            (401, error("Bad key."), "denied", "HTTP 401: Bad key."),
            (402, error("Insufficient Balance"), "denied", "Balance"),
            (400, [error("API key not valid.", code=400)], "denied", "HTTP 400: API key not valid."),
            (404, error("No model 'scripted'."), "rejected", "No model 'scripted'."),
            (422, "plain\x1b[2J\nwords", "rejected", "plain [2J words"),
            (501, error("Start it with --embeddings"), "rejected", "--embeddings"),
            (400, error("Too long.", code="context_length_exceeded"), "too_long", "Too long."),
            (400, error("prompt is too long: 210000 tokens"), "too_long", "210000"),
            (500, error("Failed to parse input at pos 12"), "unusable", "pos 12"),
        ]
        for code, body, kind, words in cases:
            with self.subTest(code=code, kind=kind):
                server = self.serve(Status(code, body))
                self.assert_failed(self.ask(), kind, words)
                self.assertEqual(len(server.calls), 1)

    def test_a_cut_reply_is_never_taken_for_a_whole_one(self):
        for way in self.every_way():
            with self.subTest(**way):
                self.serve(Say("Half a thought", cut=True))
                self.assert_failed(self.ask(**way, retries=0), "unavailable", "the connection was lost")

    def test_cut_streams_blank_bodies_and_errors_in_a_stream_are_retried(self):
        unended = Status(
            200,
            'data: {"choices": [{"delta": {"content": "Ha"}}]}\n\n',
            {"Content-Type": "text/event-stream"},
        )
        faults = {
            "the connection was lost": Say("Half", cut=True),
            "the stream ended before the reply did": unended,
            "the response holds no reply": Status(200, "\n \n"),
            "the reply ended in an error: Overloaded": Say("Half", error=error("Overloaded")),
        }
        started = []
        for api in APIS:
            for words, fault in faults.items():
                self.serve(fault, "Whole.")
                started.append((words, self.start({"llm": self.endpoint(api=api), "requests": [HELLO]})))
        for words, process in started:
            self.assert_said(self.finish(process)[0], "Whole.")
            self.assertIn(words, self.notices[0])

    def test_a_dead_server(self):
        self.serve()
        with socket.socket() as bound:  # which does not listen
            bound.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{bound.getsockname()[1]}"
            answer = self.ask(url=f"http://{address}", retries=1)
        self.assert_failed(answer, "unavailable", f"cannot connect to {address}: Connection refused")


class Deadlines(ClientTest):
    def test_silence(self):
        self.serve(Silence())
        self.assert_failed(self.ask(idle_timeout_s=0.1, retries=0), "unavailable", "silent for 0.1 s")

    def test_pings_do_not_put_off_the_deadline(self):
        self.serve(Silence(ping_s=0.02))
        self.assert_failed(self.ask(timeout_s=0.5, retries=0), "unavailable", "took more than 0.5 s")

    def test_a_handshake_that_never_ends(self):
        self.serve()
        with socket.create_server(("127.0.0.1", 0)) as mute:
            answer = self.ask(
                url=f"https://127.0.0.1:{mute.getsockname()[1]}", connect_timeout_s=0.1, retries=0
            )
        self.assert_failed(answer, "unavailable", "no connection was made within 0.1 s")


class ManyCalls(ClientTest):
    def test_calls_are_concurrent_up_to_the_limit(self):
        together, room = threading.Barrier(4, timeout=30), threading.Semaphore(4)

        def echo(call):
            if not room.acquire(blocking=False):
                return Status(400, "too many at once")
            together.wait()
            room.release()
            return call.turns[0]["text"]

        self.serve(echo)
        requests = [{"messages": [{"role": "user", "text": str(i)}]} for i in range(24)]
        answers = self.finish(self.start({"llm": self.endpoint(concurrency=4), "requests": requests}))
        for i, answer in enumerate(answers):
            self.assert_said(answer, str(i))

    def test_cancelling_ends_calls_in_flight_waiting_to_retry_and_queued(self):
        for how in ("stop", "destroy"):
            server = self.serve(Status(429, "", {"Retry-After": 110}), Silence())
            process = self.start(
                {"llm": self.endpoint(concurrency=2), "requests": [HELLO] * 5, "give_up": how}
            )
            while len(server.calls) < 2 and process.poll() is None:
                time.sleep(0.01)
            self.assertEqual([answer["kind"] for answer in self.finish(process)], ["cancelled"] * 5)
            self.assertEqual(len(server.calls), 2)


class Keys(ClientTest):
    def test_a_key_that_the_server_quotes_is_removed(self):
        for quote in (KEY, KEY[:20], KEY[:6] + "*" * 18 + KEY[-4:], "x" * 385 + KEY):
            self.serve(
                Status(503, quote, SOON), Status(401, error(f"Wrong key: {quote}"), {"request-id": quote})
            )
            said = self.ask()["message"] + self.notices[0]
            self.assertIn("[key]", said)
            self.assertNotIn(KEY[:6], said)
            self.assertNotIn(KEY[-4:], said)

    def test_a_key_in_a_reply_is_removed(self):
        for way in self.every_way():
            self.serve(Say(f"You sent {KEY}.", [("f", {"key": KEY})], reasoning=KEY))
            self.assertEqual(self.ask(**way)["message"]["text"], "You sent [key].")

    def test_a_redirect_is_not_followed(self):
        elsewhere = self.serve("Hi.")
        self.serve(Status(307, "", {"Location": elsewhere.url + "/chat/completions"}))
        self.assert_failed(self.ask(), "rejected", f"a redirect to {elsewhere.url}")
        self.assertEqual(elsewhere.calls, [])

    def test_providers_keys_go_to_no_other_server(self):
        keys = {f"{name}_API_KEY": KEY for name in ("OPENAI", "ANTHROPIC", "DEEPSEEK", "GEMINI", "DASHSCOPE")}
        for api in APIS:
            server = self.serve(Status(401, error("Who are you?")))
            self.assert_failed(self.ask(api=api, key_env="", environment=keys), "denied", "no key was sent")
            self.assertNotIn(KEY, str(server.calls[0]))

    def test_the_key_of_the_language_model_does_not_go_to_another_server_of_embeddings(self):
        other = self.serve()
        self.serve()
        self.finish(
            self.start({"llm": self.endpoint(), "embed": {"model": "m", "url": other.url}, "texts": ["a"]})
        )
        self.assertNotIn("authorization", other.embedding_calls[0].headers)


class Limits(ClientTest):
    def test_a_server_that_never_stops_is_given_up_on(self):
        event = b'data: {"choices": [{"delta": {"content": "again"}}]}\n\n'
        for flood, words in [
            (Flood(event * 20_000), "longer than 128 MiB"),
            (Flood(b"1;" * 20_000, chunked=False), "header limit exceeded"),
        ]:
            server = self.serve(flood)
            client = self.start({"llm": self.endpoint(), "requests": [HELLO]})
            if "DSEKIT_SANITIZED" not in os.environ:  # sanitizers reserve terabytes of addresses
                resource.prlimit(client.pid, resource.RLIMIT_AS, (1 << 30, 1 << 30))
                resource.prlimit(client.pid, resource.RLIMIT_CPU, (10, 10))
            self.assert_failed(self.finish(client)[0], "unavailable", words)
            self.assertEqual(len(server.calls), 1)
