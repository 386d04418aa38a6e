"""Measures the step engine against find and make, as ratios in one run. Usage: engine.py PKGRUN"""

import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES, STEPS, ROUNDS = 20_000, 1_000, 9
SETTLE_SECONDS = 2.1  # a digest is only remembered for a file this old

MANY_FILES = """
return step "list" {
  inputs = { "src/**/*.c" },
  outputs = { "done" },
  run = { "touch", "done" },
}
"""
MANY_COMMANDS = f"""
local all = {{}}
for i = 1, {STEPS} do
  all[i] = step("s" .. i) {{ inputs = {{}}, outputs = {{ "out/" .. i }}, run = {{ "touch", "out/" .. i }} }}
end
return all
"""
MANY_FUNCTIONS = f"""
local all = {{}}
for i = 1, {STEPS} do
  all[i] = step("s" .. i) {{ run = function() fs.write("out/" .. i, "") end }}
end
return all
"""
FAN = """
local all = {}
for i = 1, %d do
  all[i] = step("s" .. i) { run = function() end }
end
return step "top" { needs = all, run = function() end }
"""
MAKEFILE = f"all: {' '.join(f'out/{i}' for i in range(1, STEPS + 1))}\nout/%:\n\t@touch $@\n"


def measure(command, directory):
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(title, ours, theirs, directory, prepare=lambda: None, verify=lambda: None):
    """Runs the two commands in turn, so that both meet the same machine."""
    samples = [], []
    for _ in range(ROUNDS):
        for command, kept in zip((ours, theirs), samples):
            prepare()
            kept.append(measure(command, directory))
            verify()
    (wall, cpu), (their_wall, their_cpu) = ([statistics.median(column) for column in zip(*kept)] for kept in samples)
    print(
        f"{title}: pkgrun {wall * 1000:.0f} ms, {theirs[0]} {their_wall * 1000:.0f} ms, "
        f"ratio {wall / their_wall:.2f} (by processor time {cpu / their_cpu:.2f})"
    )


def nothing_to_do(pkgrun, directory):
    for i in range(FILES):
        source = directory / "src" / f"module{i // 100}" / f"file{i}.c"
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(f"int f{i};\n")
    (directory / "files.lua").write_text(MANY_FILES)
    time.sleep(SETTLE_SECONDS)
    measure([pkgrun, "files.lua"], directory)
    made = (directory / "done").stat().st_mtime_ns

    def verify():
        assert (directory / "done").stat().st_mtime_ns == made, "the step ran again"

    find = ["find", "src", "-printf", "%s %T@"]
    compare(f"nothing to do over {FILES} files", [pkgrun, "files.lua"], find, directory, verify=verify)


def trivial_steps(pkgrun, directory):
    (directory / "Makefile").write_text(MAKEFILE)

    def prepare():
        for made in ("out", ".pkgrun"):
            shutil.rmtree(directory / made, ignore_errors=True)
        (directory / "out").mkdir()

    def verify():
        assert len(list((directory / "out").iterdir())) == STEPS, "a step did not run"

    for kind, recipe in (("commands", MANY_COMMANDS), ("functions", MANY_FUNCTIONS)):
        (directory / "steps.lua").write_text(recipe)
        compare(f"{STEPS} trivial {kind}", [pkgrun, "steps.lua"], ["make", "-j1"], directory, prepare, verify)


def fan(pkgrun, directory):
    """How the cost grows with the number of steps. Each size runs once, since the larger takes half a minute."""
    costs = []
    for count in (STEPS, 10 * STEPS):
        (directory / f"fan{count}.lua").write_text(FAN % count)
        costs.append([measure([pkgrun, f"fan{count}.lua"], directory)[1] for _ in ("from clean", "again")])
    cold, fresh = (large / small for small, large in zip(*costs))
    print(f"ten times {STEPS} empty steps: {cold:.1f} times the processor time, and {fresh:.1f} with nothing to do")


if __name__ == "__main__":
    for benchmark in (nothing_to_do, trivial_steps, fan):
        with tempfile.TemporaryDirectory() as scratch:
            benchmark(str(Path(sys.argv[1]).resolve()), Path(scratch))
