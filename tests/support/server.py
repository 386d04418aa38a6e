"""Serves a directory on loopback, and says "PORT PID" in a file.

Usage: server.py files|pypi DIRECTORY PORT-FILE [USER PASSWORD].

Under `files`, /cut/N/NAME breaks off the first N transfers of NAME, /busy/N/NAME answers 503 as often,
and /moved/NAME redirects to it. Each request is logged to standard error.
"""

import collections
import functools
import http.server
import os
import signal
import sys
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


kind, directory, port_file, *account = sys.argv[1:]
server = {"files": files, "pypi": pypi}[kind](directory, *account)
signal.alarm(600)  # in case the test is killed before it can stop us
Path(port_file).write_text(f"{server.server_port} {os.getpid()}\n")
server.serve_forever()
