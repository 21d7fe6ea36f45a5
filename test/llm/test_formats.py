"""What is sent in each wire format, and how replies are read."""

import json

from probing import HELLO, KEY, ClientTest, Say, Status

TOOLS = [{"name": "front", "description": "The Pareto front.", "parameters": {"type": "object"}}]
CLOSED = {
    "type": "object",
    "properties": {"ways": {"type": "integer"}},
    "required": ["ways"],
    "additionalProperties": False,
}


def stream(*events):
    text = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
    return Status(200, text, {"Content-Type": "text/event-stream"})


def delta(finish=None, **members):
    return {"choices": [{"delta": members, "finish_reason": finish}]}


class Formats(ClientTest):
    def test_a_conversation_with_tools_goes_on_with_its_signed_reasoning(self):
        text = "Größe, 缓存 and a\nnew line. " * 40
        for way in self.every_way():
            with self.subTest(**way):
                calls = [("front", {"most": 3}), ("no_such_tool", {})]
                server = self.serve(Say(text, calls, reasoning="The GPU idles."), "Done.")
                request = {"system": "You design chips.", "tools": TOOLS, **HELLO}
                reply = self.ask(request, **way)
                message = reply["message"]
                self.assertEqual(reply["finish"], "tool_calls")
                self.assertEqual((message["text"], message["reasoning"]), (text, "The GPU idles."))
                made = message["tool_calls"]
                self.assertEqual([(call["name"], json.loads(call["arguments"])) for call in made], calls)

                results = [{"role": "tool", "call_id": call["id"], "text": "[]"} for call in made]
                request["messages"] = [*HELLO["messages"], message, *results, {"role": "user", "text": "So?"}]
                self.assert_said(self.ask(request, **way), "Done.")
                last = server.calls[1]
                self.assertEqual((last.api, last.body["stream"]), (way["api"], way["stream"]))
                self.assertEqual((last.system, list(last.tools)), ("You design chips.", ["front"]))
                roles = [turn["role"] for turn in last.turns]
                self.assertEqual(roles, ["user", "assistant", "tool", "tool", "user"])

    def test_broken_arguments_reach_the_agent_but_do_not_spoil_the_history(self):
        for way in self.every_way():
            with self.subTest(**way):
                self.serve(Say(calls=[("front", '{"most": ')]), "Sorry.")
                message = self.ask(**way)["message"]
                self.assertEqual(message["tool_calls"][0]["arguments"], '{"most": ')
                result = {"role": "tool", "call_id": message["tool_calls"][0]["id"], "text": "not JSON"}
                self.assert_said(
                    self.ask({"messages": [*HELLO["messages"], message, result]}, **way), "Sorry."
                )

    def test_refused_truncated_and_blank_replies_are_replies_and_are_not_retried(self):
        for way in self.every_way():
            with self.subTest(**way):
                server = self.serve(Say("No.", finish="refused"), Say('{"ed', finish="truncated"), "  ")
                refusal = self.ask(**way)
                self.assertEqual((refusal["finish"], refusal["message"]["text"]), ("refused", "No."))
                self.assertEqual(self.ask(**way)["finish"], "truncated")
                self.assert_said(self.ask(**way), "  ")
                self.assertEqual(len(server.calls), 3)

    def test_tokens_and_cost_are_counted_alike(self):
        for way in self.every_way():
            with self.subTest(**way):
                server = self.serve(Say("x" * 36, cached=10))
                usage = self.ask(**way, input_price=2, output_price=8, cache_read_price=0.2)["usage"]
                sent = server.calls[0].size // 4
                self.assertAlmostEqual(usage.pop("cost_usd") * 1e6, (sent - 10) * 2 + 10 * 0.2 + 10 * 8)
                self.assertEqual(usage, {"input": sent, "cache_read": 10, "output": 10})

    def test_only_what_was_set_is_sent(self):
        always = {"model", "stream"}
        expected = {
            "chat": (always | {"messages", "stream_options"}, "max_tokens", "reasoning_effort"),
            "responses": (always | {"input", "store", "include"}, "max_output_tokens", "reasoning"),
            "anthropic": (always | {"messages", "max_tokens"}, "max_tokens", "output_config"),
        }
        for api, (members, cap, effort) in expected.items():
            with self.subTest(api=api):
                server = self.serve("Hi.")
                self.ask(api=api)
                extra = {"top_k": 4, "include": None}
                self.ask(api=api, max_tokens=99, temperature=0, effort="low", extra=extra)
                plain, tuned = (call.body for call in server.calls)
                self.assertEqual(set(plain), members)
                self.assertEqual((tuned[cap], tuned["temperature"], tuned["top_k"]), (99, 0, 4))
                self.assertIn(tuned[effort], ["low", {"effort": "low"}])
                self.assertNotIn("include", tuned)
                name, value = ("x-api-key", KEY) if api == "anthropic" else ("authorization", f"Bearer {KEY}")
                carriers = {header: text for header, text in server.calls[0].headers.items() if KEY in text}
                self.assertEqual(carriers, {name: value})

    def test_a_request_may_set_its_own_effort(self):
        server = self.serve("Hi.")
        self.ask({**HELLO, "effort": "high"}, effort="low")
        self.assertEqual(server.calls[0].body["reasoning_effort"], "high")

    def test_a_schema_is_enforced_where_it_can_be_and_else_put_in_the_prompt(self):
        bounded = {**CLOSED, "properties": {"ways": {"type": "integer", "minimum": 1}}}
        cases = [
            ("chat", CLOSED, [], "schema", True),
            ("chat", bounded, [], "schema", True),
            ("chat", CLOSED, TOOLS, "schema", False),
            ("chat", CLOSED, [], "object", False),
            ("responses", CLOSED, [], "schema", True),
            ("anthropic", CLOSED, [], "schema", True),
            ("anthropic", bounded, [], "schema", False),
        ]
        server = self.serve("{}")
        for api, schema, tools, structure, enforced in cases:
            self.ask({**HELLO, "tools": tools, "answer_schema": schema}, api=api, structure=structure)
            self.assertEqual(server.calls[-1].schema, schema if enforced else None)
            self.assertEqual('"ways"' in server.calls[-1].system, not enforced)
        forms = [call.body.get("response_format") for call in server.calls]
        self.assertEqual([form["json_schema"]["strict"] for form in forms[:2]], [True, False])
        self.assertEqual(forms[2:4], [None, {"type": "json_object"}])

    def test_anthropic_is_told_what_to_cache(self):
        server = self.serve("Hi.")
        self.ask({"system": "Rules.", **HELLO}, api="anthropic")
        self.ask({"system": "Rules.", "tools": TOOLS, **HELLO}, api="anthropic")
        for call, goes_on in zip(server.calls, (False, True), strict=True):
            self.assertIn("cache_control", call.body["system"][-1])
            self.assertEqual("cache_control" in call.body["messages"][-1]["content"][-1], goes_on)

    def test_calls_as_gemini_streams_them(self):
        def call(name, **more):
            return {"function": {"name": name, "arguments": '{"a":1}'}, **more}

        for first, second in [({}, {}), ({"index": 0, "id": "x"}, {"index": 0, "id": "y"})]:
            self.serve(
                stream(
                    delta(tool_calls=[call("f", **first)]), delta("stop", tool_calls=[call("g", **second)])
                )
            )
            reply = self.ask()
            calls = reply["message"]["tool_calls"]
            self.assertEqual(reply["finish"], "tool_calls")
            self.assertEqual(
                [(c["name"], c["arguments"]) for c in calls], [("f", '{"a":1}'), ("g", '{"a":1}')]
            )
            self.assertEqual(len({c["id"] for c in calls}), 2)

    def test_thoughts_in_the_text_and_tokens_that_are_not_counted(self):
        self.serve(stream(delta(content="<think>Hm.</th"), delta("stop", content="ink>\n" + "y" * 37)))
        reply = self.ask({"messages": [{"role": "user", "text": "x" * 400}]})
        self.assertEqual((reply["message"]["reasoning"], reply["message"]["text"]), ("Hm.", "y" * 37))
        self.assertEqual(reply["usage"], {"input": 100, "output": 10})

    def test_a_prompt_that_the_server_seems_to_have_cut_is_noticed(self):
        whole = {"choices": [{"message": {"content": "Hi."}}], "usage": {"prompt_tokens": 4096}}
        self.serve(Status(200, "\n\n" + json.dumps(whole)))
        self.assert_said(self.ask({"messages": [{"role": "user", "text": "word " * 9000}]}), "Hi.")
        self.assertIn("only 4096 tokens in a prompt of 45000 bytes", self.notices[0])
        self.ask({"messages": [{"role": "user", "text": "word " * 4000}]})
        self.assertEqual(self.notices, [])

    def test_embeddings_come_back_in_order_from_several_batches(self):
        server = self.serve()
        texts = ["gpu " * count for count in range(1, 8)]
        orders = {
            "llm": self.endpoint(),
            "embed": {"model": "small", "batch": 3, "input_price": 1},
            "texts": texts,
        }
        answer = self.finish(self.start(orders))[0]
        self.assertEqual([sum(vector) for vector in answer["vectors"]], list(range(1, 8)))
        self.assertEqual([len(call.body["input"]) for call in server.embedding_calls], [3, 3, 1])
        self.assertEqual(answer["usage"]["input"], sum(call.size // 4 for call in server.embedding_calls))
        self.assertEqual(server.embedding_calls[0].headers["authorization"], f"Bearer {KEY}")

    def test_embeddings_that_do_not_match_the_texts_are_a_failure(self):
        for vectors in ([[1.0]], [[1.0], [1.0, 2.0]], [[1.0], [None]]):
            self.serve(embed=[Status(200, {"data": [{"embedding": vector} for vector in vectors]})])
            answer = self.finish(self.start({"embed": self.endpoint(retries=0), "texts": ["a", "b"]}))[0]
            self.assert_failed(answer, "unavailable", "holds no reply")
