"""TLS and proxies, with certificates and a proxy that are made here."""

import base64
import select
import socket
import socketserver
import ssl
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from probing import KEY, ClientTest, Say


class Relay(socketserver.BaseRequestHandler):
    """Passes everything to the one server that the proxy was given, and keeps what the client sent."""

    def handle(self):
        proxy, head = self.server, b""
        while not head.endswith(b"\r\n\r\n"):
            head += self.request.recv(1)
        proxy.seen += head
        if proxy.refusal:
            return self.request.sendall(b"HTTP/1.1 %d No\r\nContent-Length: 0\r\n\r\n" % proxy.refusal)
        with socket.create_connection(proxy.upstream) as upstream, suppress(OSError):
            if head.startswith(b"CONNECT"):
                self.request.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            else:
                upstream.sendall(head)
            other_end = {upstream: self.request, self.request: upstream}
            while data := (source := select.select(other_end, [], [])[0][0]).recv(65536):
                proxy.seen += data if source is self.request else b""
                other_end[source].sendall(data)


class Transport(ClientTest):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name, hosts in {
            "here": "IP:127.0.0.1",
            "named": "DNS:localhost",
            "other": "DNS:other.test",
        }.items():
            command = (
                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
                f"-subj /CN={name} -addext subjectAltName={hosts} -keyout {name}.key -out {name}.pem"
            )
            subprocess.run(command.split(), cwd=cls.folder, check=True, capture_output=True)

    def serve_securely(self, name, *script):
        """Returns the certificate's file."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / f"{name}.pem", self.folder / f"{name}.key")
        self.names_asked_for = []
        context.sni_callback = lambda _, host, __: self.names_asked_for.append(host)
        self.serve(*script, tls=context)
        return str(self.folder / f"{name}.pem")

    def start_proxy(self, refusal=None):
        proxy = self.enterContext(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay))
        proxy.upstream, proxy.refusal, proxy.seen = self.server.server_address, refusal, b""
        proxy.address = f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(proxy.shutdown)
        return proxy

    def test_a_trusted_server_by_address_and_by_name(self):
        long = "word " * 50_000
        certificate = self.serve_securely("here", Say(long))
        self.assert_said(self.ask(ca_file=certificate, stream=False), long)
        self.assertEqual(self.names_asked_for, [None])

        certificate = self.serve_securely("named", "Hi.")
        url = self.server.url.replace("127.0.0.1", "localhost")
        self.assert_said(self.ask(url=url, environment={"SSL_CERT_FILE": certificate}), "Hi.")
        self.assertEqual(self.names_asked_for, ["localhost"])

    def test_an_untrusted_certificate_gets_no_request_and_no_retry(self):
        self.serve_securely("here", "Hi.")
        self.assert_failed(self.ask(), "unavailable", "certificate is not trusted: self-signed")
        self.assertEqual((self.server.calls, self.notices), ([], []))

    def test_a_trusted_certificate_of_another_host(self):
        certificate = self.serve_securely("other", "Hi.")
        self.assert_failed(self.ask(ca_file=certificate), "unavailable", "IP address mismatch")
        url = self.server.url.replace("127.0.0.1", "localhost")
        self.assert_failed(self.ask(url=url, ca_file=certificate), "unavailable", "hostname mismatch")
        self.assertEqual(self.server.calls, [])

    def test_a_missing_file_of_certificates(self):
        self.serve_securely("here", "Hi.")
        self.assertIn("cannot read certificates", self.ask(ca_file=str(self.folder / "none.pem"))["refused"])

    def test_a_tunnel_shows_the_proxy_its_password_but_not_the_key(self):
        certificate = self.serve_securely("here", "Hi.")
        proxy = self.start_proxy()
        self.assert_said(
            self.ask(orders={"proxy": f"http://me:p%40ss@{proxy.address}"}, ca_file=certificate), "Hi."
        )
        self.assertTrue(proxy.seen.startswith(b"CONNECT 127.0.0.1:%d " % self.server.server_port))
        self.assertIn(b"Proxy-Authorization: Basic " + base64.b64encode(b"me:p@ss") + b"\r\n", proxy.seen)
        self.assertNotIn(KEY.encode(), proxy.seen)
        self.assertNotIn("proxy-authorization", self.server.calls[0].headers)

    def test_the_certificate_is_checked_through_a_tunnel(self):
        self.serve_securely("here", "Hi.")
        self.assert_failed(
            self.ask(orders={"proxy": self.start_proxy().address}), "unavailable", "not trusted"
        )

    def test_a_proxy_that_refuses(self):
        self.serve_securely("here", "Hi.")
        proxy = self.start_proxy(refusal=407)
        answer = self.ask(orders={"proxy": f"me:hunter2@{proxy.address}"})
        self.assert_failed(answer, "unavailable", f"the proxy {proxy.address} answered HTTP 407")
        self.assertNotIn("hunter2", answer["message"])

    def test_plain_http_through_a_proxy(self):
        self.serve("Hi.")
        self.assert_said(self.ask(orders={"proxy": self.start_proxy().address}, key_env=""), "Hi.")
        self.assertEqual(self.server.calls[0].target, self.server.url + "/chat/completions")

    def test_this_machine_is_not_reached_through_the_proxy_of_the_environment(self):
        self.serve("Hi.")
        proxy = self.start_proxy()
        self.assert_said(
            self.ask(environment={"http_proxy": proxy.address, "all_proxy": proxy.address}), "Hi."
        )
        self.assertEqual(proxy.seen, b"")
