"""Runs the HTTP client, by way of probe.cpp, against a scripted server."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test/helpers"))

from llm_server import APIS, Flood, LlmServer, Say, Silence, Status  # noqa: E402

__all__ = ["APIS", "HELLO", "KEY", "SOON", "ClientTest", "Flood", "Say", "Silence", "Status", "error"]

PROBE = os.environ.get("LLM_PROBE", ROOT / "build/bin/llm_probe")
KEY = "sk-test-7Qm2Xv9LpR4tZc8Nw3Hy"
HELLO = {"messages": [{"role": "user", "text": "Hello"}]}
SOON = {"retry-after-ms": 1}


def error(message, **fields):
    return {"error": {"message": message, **fields}}


class ClientTest(unittest.TestCase):
    def serve(self, *script, **options):
        """Starts the server that the next calls go to."""
        one_function = len(script) == 1 and callable(script[0])
        self.server = self.enterContext(LlmServer(script[0] if one_function else script, **options))
        return self.server

    def start(self, orders, environment=None):
        process = subprocess.Popen(
            [PROBE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={"TEST_KEY": KEY, **(environment or {})},
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        print(json.dumps(orders), file=process.stdin, flush=True)
        return process

    def finish(self, process):
        output = process.communicate("\n", timeout=60)[0]
        self.assertEqual(process.returncode, 0)
        self.assertNotIn(KEY[-12:], output)
        result = json.loads(output)
        self.notices = result.get("notices")
        return result.get("answers", [result])

    def endpoint(self, **settings):
        return {"model": "scripted", "url": self.server.url, "key_env": "TEST_KEY", **settings}

    def ask(self, request=HELLO, orders=None, environment=None, **settings):
        orders = {"llm": self.endpoint(**settings), "requests": [request], **(orders or {})}
        return self.finish(self.start(orders, environment))[0]

    def assert_failed(self, answer, kind, *words):
        self.assertEqual(answer.get("kind"), kind, answer)
        for word in words:
            self.assertIn(word, answer["message"])

    def assert_said(self, answer, text):
        self.assertEqual(answer.get("finish"), "complete", answer)
        self.assertEqual(answer["message"]["text"], text)

    @staticmethod
    def every_way():
        return [{"api": api, "stream": stream} for api in APIS for stream in (True, False)]
