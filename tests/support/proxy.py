"""A web proxy on the loopback address that answers for every host itself, and forwards nothing."""

import ssl
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlparse

from support.server import on_loopback


class _Handler(BaseHTTPRequestHandler):
    origin = ""

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        self.origin = f"https://{self.path.removesuffix(':443')}"
        with self.server.tls.wrap_socket(self.connection, server_side=True) as secure:
            self.rfile, self.wfile = secure.makefile("rb"), secure.makefile("wb")
            self.handle_one_request()

    def do_GET(self):
        address, server = self.origin + self.path, self.server
        server.requests.append((address, self.headers.get("Range")))
        refusals = server.refusals.get(address)
        status = refusals.pop(0) if refusals else 200 if address in server.files else 404
        body = server.files[address] if status == 200 else b""
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "3")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _certify(hosts, folder):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    names = ",".join(f"DNS:{host}" for host in hosts)
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=stand-in"
    files = ["-keyout", key, "-out", certificate, "-addext", f"subjectAltName={names}"]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return certificate, tls


@contextmanager
def standing_in_for(files, folder):
    """`files` holds each address's bytes; `refusals`, the statuses that it gives first."""
    with on_loopback(_Handler) as server:
        server.files, server.refusals = files, {}
        hosts = {urlparse(address).hostname for address in files}
        certificate, server.tls = _certify(hosts, folder)
        proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), server.url)
        proxies["no_proxy"] = ""
        server.environment = {
            **proxies,
            **{name.upper(): value for name, value in proxies.items()},
            "REQUESTS_CA_BUNDLE": str(certificate),
        }
        yield server
