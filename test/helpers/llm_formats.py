"""The providers' side of each wire format: reading a request, and writing a reply whole or as events."""

import json
from contextlib import suppress

SIGNATURE = "signed-by-the-provider"


class BadRequest(Exception):
    """What a strict provider answers with status 400."""


def require(condition, complaint):
    if not condition:
        raise BadRequest(complaint)


def pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def text_of(content):
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


def turn(role, text="", calls=(), call_id=None):
    return {"role": role, "text": text, "calls": list(calls), "call_id": call_id}


class Chat:
    @staticmethod
    def read(body):
        """The system prompt, the tools' schemas by name, the turns and the answer's schema."""
        system, turns = "", []
        for message in body["messages"]:
            calls = message.get("tool_calls", [])
            if message["role"] == "system":
                system += message["content"]
                continue
            for call in calls:
                json.loads(call["function"]["arguments"])
            if calls:
                require(calls[0].get("extra_content") == {"signature": SIGNATURE}, "the signature is missing")
            named = [(call["id"], call["function"]["name"]) for call in calls]
            turns.append(
                turn(message["role"], text_of(message["content"]), named, message.get("tool_call_id"))
            )
        tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in body.get("tools", [])}
        return system, tools, turns, body.get("response_format", {}).get("json_schema", {}).get("schema")

    @staticmethod
    def reply(say, calls, tokens):
        refused = say.finish == "refused"
        message = {"role": "assistant", "content": None if refused else say.text or None}
        message["refusal"] = say.text or "I cannot help with that." if refused else None
        if say.reasoning:
            message["reasoning_content"] = say.reasoning
        if calls:
            message["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
                for id, name, arguments in calls
            ]
            message["tool_calls"][0]["extra_content"] = {"signature": SIGNATURE}
        finish = "length" if say.finish == "truncated" else "tool_calls" if calls else "stop"
        usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
        usage["prompt_tokens_details"] = {"cached_tokens": say.cached}
        return {"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage}

    @staticmethod
    def events(reply):
        choice = reply["choices"][0]
        deltas = [{"role": "assistant", "content": None}]
        for key in ("reasoning_content", "content", "refusal"):
            deltas += [{key: piece} for piece in pieces(choice["message"].get(key) or "")]
        for index, call in enumerate(choice["message"].get("tool_calls", [])):
            function = call["function"]
            deltas.append(
                {"tool_calls": [{**call, "index": index, "function": {**function, "arguments": ""}}]}
            )
            for piece in pieces(function["arguments"]):
                deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
        for delta in deltas:
            yield {"choices": [{"index": 0, "delta": delta, "finish_reason": None}], "usage": None}
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
        yield {"choices": [], "usage": reply["usage"]}
        yield "[DONE]"


class Responses:
    @staticmethod
    def read(body):
        require(body.get("store") is False, "the exchange would be stored")
        turns = []
        for item in body["input"]:
            kind = item.get("type", "message")
            if kind == "function_call_output":
                turns.append(turn("tool", item["output"], call_id=item["call_id"]))
            elif item.get("role") == "user":
                turns.append(turn("user", text_of(item["content"])))
            else:
                if not turns or turns[-1]["role"] != "assistant":
                    require(item.get("encrypted_content") == SIGNATURE, "the reasoning item is missing")
                    turns.append(turn("assistant"))
                if kind == "function_call":
                    json.loads(item["arguments"])
                    turns[-1]["calls"].append((item["call_id"], item["name"]))
                elif kind == "message":
                    turns[-1]["text"] += text_of(item["content"])
        tools = {tool["name"]: tool["parameters"] for tool in body.get("tools", [])}
        return (
            body.get("instructions", ""),
            tools,
            turns,
            body.get("text", {}).get("format", {}).get("schema"),
        )

    @staticmethod
    def reply(say, calls, tokens):
        summary = [{"type": "summary_text", "text": say.reasoning}] if say.reasoning else []
        output = [{"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": SIGNATURE}]
        part = {"type": "output_text", "text": say.text}
        if say.finish == "refused":
            part = {"type": "refusal", "refusal": say.text or "I cannot help with that."}
        if say.text or not calls:
            output.append({"type": "message", "role": "assistant", "content": [part]})
        for id, name, arguments in calls:
            output.append({"type": "function_call", "call_id": id, "name": name, "arguments": arguments})
        usage = {"input_tokens": tokens[0], "output_tokens": tokens[1]}
        usage["input_tokens_details"] = {"cached_tokens": say.cached}
        reply = {"status": "completed", "error": None, "output": output, "usage": usage}
        if say.finish == "truncated":
            reply |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
        return reply

    @staticmethod
    def events(reply):
        yield {"type": "response.created", "response": {"status": "in_progress", "output": []}}
        for index, item in enumerate(reply["output"]):
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
        yield {"type": "response." + reply["status"], "response": reply}


class Anthropic:
    @staticmethod
    def read(body):
        require("max_tokens" in body, "max_tokens is required")
        turns, last_role = [], "assistant"
        for message in body["messages"]:
            require(message["role"] != last_role, "roles must alternate")
            last_role, blocks = message["role"], message["content"]
            require(all(block.get("text", "x").strip() for block in blocks), "a text block is blank")
            if last_role == "assistant":
                require(blocks[0].get("signature") == SIGNATURE, "the thinking block is missing")
                calls = [(block["id"], block["name"]) for block in blocks if block["type"] == "tool_use"]
                turns.append(turn("assistant", text_of(blocks), calls))
                continue
            for block in blocks:
                if block["type"] == "tool_result":
                    turns.append(turn("tool", text_of(block["content"]), call_id=block["tool_use_id"]))
                else:
                    turns.append(turn("user", block["text"]))
        tools = {tool["name"]: tool["input_schema"] for tool in body.get("tools", [])}
        schema = body.get("output_config", {}).get("format", {}).get("schema")
        return text_of(body.get("system")), tools, turns, schema

    @staticmethod
    def reply(say, calls, tokens):
        content = [{"type": "thinking", "thinking": say.reasoning, "signature": SIGNATURE}]
        if say.text:
            content.append({"type": "text", "text": say.text})
        for id, name, arguments in calls:
            with suppress(ValueError):  # a stream can carry broken JSON, which `events` sends as it is
                arguments = json.loads(arguments)
            content.append({"type": "tool_use", "id": id, "name": name, "input": arguments})
        stop = {"truncated": "max_tokens", "refused": "refusal"}.get(say.finish)
        usage = {"input_tokens": tokens[0] - say.cached, "output_tokens": tokens[1]}
        usage["cache_read_input_tokens"] = say.cached
        return {
            "content": content,
            "stop_reason": stop or ("tool_use" if calls else "end_turn"),
            "usage": usage,
        }

    @staticmethod
    def events(reply):
        usage = reply["usage"]
        yield {"type": "message_start", "message": {"content": [], "usage": {**usage, "output_tokens": 1}}}
        yield {"type": "ping"}
        for index, block in enumerate(reply["content"]):
            start, deltas = dict(block), []
            for key in ("text", "thinking", "signature"):
                if key in block:
                    start[key] = ""
                    deltas += [{"type": key + "_delta", key: piece} for piece in pieces(block[key])]
            if "input" in block:
                start["input"] = {}
                text = block["input"] if isinstance(block["input"], str) else json.dumps(block["input"])
                deltas += [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(text)]
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": reply["stop_reason"]},
            "usage": {"input_tokens": None, "output_tokens": usage["output_tokens"]},
        }
        yield {"type": "message_stop"}


FORMATS = {"chat": Chat, "responses": Responses, "anthropic": Anthropic}
