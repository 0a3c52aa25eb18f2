"""A web server on the loopback address that can be told to misbehave."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers.get("Range")))
        server.logins.append(self.headers.get("Authorization"))
        body = server.files.get(self.path)
        if body is None or (status := server.statuses and server.statuses.pop(0)):
            self.send_response(404 if body is None else status)
            self.send_header("Retry-After", str(server.retry_after))
            self.end_headers()
            return
        if server.chunked:
            self._send_as_chunked_page(body)
            return
        tag = f'"{hash(body)}"'
        resumed = server.resumes and self.headers.get("If-Range") == tag
        start = int(self.headers["Range"][6:-1]) if resumed else 0
        self.send_response(206 if resumed else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", str(len(body) - start))
        self.send_header("Content-Type", "text/html" if body[:1] == b"<" else "application/gzip")
        if resumed:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        for name, value in server.headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[start:][: server.drops.pop(0) if server.drops else None])

    do_HEAD = do_GET

    def _send_as_chunked_page(self, body):
        """As a script on a web server does: of unknown length, and called HTML whatever it is."""
        self.protocol_version = "HTTP/1.1"
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.wfile.write(b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body))

    def log_message(self, *_):
        pass


@contextmanager
def on_loopback(handler):
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def serving():
    """Fill `files`. Each of `drops` cuts one reply after so many bytes; `statuses` fail replies."""
    with on_loopback(_Handler) as server:
        server.files, server.headers, server.drops, server.statuses = {}, {}, [], []
        server.resumes, server.chunked, server.retry_after = True, False, 0
        server.logins = []
        yield server
