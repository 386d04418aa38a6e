"""Times a new checkout that restores a 240 MB build and its wheel from nginx, against curl and sha256sum."""

import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RECIPE = """
local built = step "build" { inputs = {}, outputs = "build/*", run = { "cp", "-rT", %r, "build" } }
return rule.wheel "wheel" { needs = built, name = "big", version = "1", files = { { "build/*", into = "big" } } }
"""
NGINX = """daemon off; master_process off; pid pid; error_log log; events {}
http { access_log off; sendfile on; client_body_temp_path b; proxy_temp_path p; fastcgi_temp_path f; uwsgi_temp_path u;
  scgi_temp_path s; server { listen 127.0.0.1:%d; root www; dav_methods PUT; create_full_put_path on;
  client_max_body_size 0; } }
"""
RUNS = 7


def seconds(command: list[str], directory: Path) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def new_checkout(work: Path) -> Path:
    checkout = Path(tempfile.mkdtemp(dir=work))
    (checkout / "wheel.lua").write_text(RECIPE % str(work / "products"))
    return checkout


def measure(pkgrun: str, work: Path, url: str) -> None:
    seconds([pkgrun, "wheel.lua", "-q", "--cache", url, "--cache-write"], new_checkout(work))
    blobs = list((work / "www/cas").iterdir())
    fetch = "curl -sS --remote-name-all " + " ".join(f"{url}/cas/{blob.name}" for blob in blobs) + " && sha256sum *"
    ours, theirs = [], []
    for _ in range(RUNS):
        for times, command in (ours, [pkgrun, "wheel.lua", "-q", "--cache", url]), (theirs, ["sh", "-c", fetch]):
            checkout = new_checkout(work)
            times.append(seconds(command, checkout))
            shutil.rmtree(checkout)
    size = sum(blob.stat().st_size for blob in blobs) / 1e6
    us, them = statistics.median(ours), statistics.median(theirs)
    print(f"{size:.0f} MB from the cache: pkgrun {us:.2f} s, curl and sha256sum {them:.2f} s, ratio {us / them:.2f}")


def main() -> None:
    pkgrun, nginx = (str(Path(name).resolve()) for name in sys.argv[1:])
    with tempfile.TemporaryDirectory() as directory, socket.create_server(("127.0.0.1", 0)) as probe:
        work, port = Path(directory), probe.getsockname()[1]
        probe.close()
        (work / "products").mkdir()
        for number in range(4):  # a little over 2 to 1 when compressed, as CUDA libraries are
            blocks = (random.randbytes(1700) + bytes(2300) for _ in range(15_000))
            (work / f"products/part{number}").write_bytes(b"".join(blocks))
        (work / "conf").write_text(NGINX % port)
        with subprocess.Popen([nginx, "-p", directory, "-e", "log", "-c", "conf"]) as server:
            try:
                time.sleep(0.5)
                measure(pkgrun, work, f"http://127.0.0.1:{port}")
            finally:
                server.kill()


if __name__ == "__main__":
    main()
