"""Serves a directory on loopback, and says "PORT PID" in a file.

Usage: server.py files|pypi|open-pypi|devpi DIRECTORY PORT-FILE [USER PASSWORD | FALLBACK-URL | PASSWORD].

`open-pypi` is pypiserver as it comes, but that anyone may upload. While DIRECTORY.fault holds "HOW PART", an upload that
holds PART is refused (HOW is "refuse"), answered with success and dropped ("drop"), or kept and answered with an
error ("keep"). `devpi` has the indexes root/base and root/dev, which inherits from it.

Under `files`, /cut/N/NAME breaks off the first N transfers of NAME, /busy/N/NAME answers 503 as often,
and /moved/NAME redirects to it. Each request is logged to standard error.
"""

import base64
import collections
import functools
import http.server
import io
import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
import wsgiref.simple_server
from pathlib import Path

requests = collections.Counter()


class Files(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        requests[self.path] += 1
        fault, *rest = self.path.split("/")[1:]
        if fault == "moved":
            self.send_response(302)
            self.send_header("Location", "/" + rest[0])
            self.end_headers()
        elif fault not in ("cut", "busy"):
            super().do_GET()
        elif requests[self.path] > int(rest[0]):
            self.path = "/" + rest[1]
            super().do_GET()
        elif fault == "busy":
            self.send_error(503)
        else:
            whole = Path(self.directory, rest[1]).read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(whole)))
            self.end_headers()
            self.wfile.write(whole[: len(whole) // 2])


def files(directory):
    return http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=directory))


def pypi(directory, user, password):
    import pypiserver
    from passlib.apache import HtpasswdFile

    accounts = HtpasswdFile(directory + ".htpasswd", new=True)
    accounts.set_password(user, password)
    accounts.save()
    app = pypiserver.app(
        roots=[directory], password_file=accounts.path, authenticate=["update", "list", "download"], disable_fallback=True
    )
    return wsgiref.simple_server.make_server("127.0.0.1", 0, app)


def open_pypi(directory, fallback):
    import pypiserver

    app = pypiserver.app(roots=[directory], password_file=".", authenticate=[], fallback_url=fallback)
    fault = Path(directory + ".fault")

    def faulty(environ, start_response):
        if environ["REQUEST_METHOD"] != "POST" or not fault.exists():
            return app(environ, start_response)
        how, part = fault.read_text().split()
        body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
        environ["wsgi.input"] = io.BytesIO(body)
        if part.encode() not in body:
            return app(environ, start_response)
        if how == "keep":
            app(environ, lambda *_: None)
        start_response("200 OK" if how == "drop" else "400 Bad Request", [])
        return [b""]

    return wsgiref.simple_server.make_server("127.0.0.1", 0, faulty)


class Devpi:
    """devpi runs only as a program, so this starts it on a port that was free."""

    def __init__(self, directory, password):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.server_port = free.getsockname()[1]
        programs, state = Path(os.environ["PKGRUN_ROOT"], "build/devpi/bin"), ["--serverdir", directory]
        subprocess.run([programs / "devpi-init", *state, "--no-root-pypi", "--root-passwd", password], check=True)
        address = ["--host", "127.0.0.1", "--port", str(self.server_port), "--offline-mode"]
        self.process = subprocess.Popen(["timeout", "600", programs / "devpi-server", *state, *address])
        signal.signal(signal.SIGTERM, lambda *_: self.process.terminate())
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.server_port)) == 0:
                    break
            time.sleep(0.1)
        headers = {"Authorization": b"Basic " + base64.b64encode(b"root:" + password.encode())}
        headers["Accept"] = headers["Content-Type"] = "application/json"
        for name, bases in ("base", []), ("dev", ["root/base"]):
            settings = json.dumps({"bases": bases, "volatile": False}).encode()
            index = f"http://127.0.0.1:{self.server_port}/root/{name}"
            urllib.request.urlopen(urllib.request.Request(index, settings, headers, method="PUT")).close()

    def serve_forever(self):
        self.process.wait()


kind, directory, port_file, *account = sys.argv[1:]
server = {"files": files, "pypi": pypi, "open-pypi": open_pypi, "devpi": Devpi}[kind](directory, *account)
signal.alarm(600)  # in case the test is killed before it can stop us
Path(port_file).write_text(f"{server.server_port} {os.getpid()}\n")
server.serve_forever()
