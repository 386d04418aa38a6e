"""Times the check of torch's wheel against 0.1.0's, which looked up no symbol.

Usage: compare_check.py PKGRUN RELEASED WHEEL, with bench/wheels on PYTHONPATH.
"""

import sys
from functools import partial

from measure import medians, timed

RUNS = 5


def main(pkgrun: str, released: str, wheel: str) -> None:
    arguments = ["check", wheel, "--exclude", "lib{cu,nccl,nv,quadmath}*"]
    now, then = medians(RUNS, *(partial(timed, [program, *arguments]) for program in (pkgrun, released)))
    for name, cost in ("now", now), ("0.1.0", then):
        print(f"{name:6} {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU, {cost.peak_bytes / 1e6:.0f} MB")
    print(f"ratio  {now.seconds / then.seconds:.2f}, and {now.cpu_seconds / then.cpu_seconds:.2f} in CPU time")


if __name__ == "__main__":
    main(*sys.argv[1:])
