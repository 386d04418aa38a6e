"""Measures `pkgrun size` and `pkgrun split` on published wheels. Usage: size.py PKGRUN WHEELS-DIRECTORY TASK."""

import email
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import Cost, medians, run, timed

PKGRUN, WHEELS = (Path(word).resolve() for word in sys.argv[1:3])
DALI = "nvidia-dali-cuda130==2.4.0"
PROJECTS = [DALI, "xgboost==3.2.0", "pyarrow==27.0.0", "llvmlite==0.50.0", "scipy==1.17.1"]
PROJECTS += ["mooncake-transfer-engine==0.3.14", "duckdb==2.0.1"]
RUNS = 3

# A pipeline on the CPU goes through libdali, its operators and its kernels, which lie in different wheels.
PIPELINE = """
from nvidia.dali import fn, pipeline_def, types
import numpy
flip = pipeline_def(lambda: fn.flip(types.Constant(numpy.array([[[1], [2]]], "uint8"), layout="HWC", device="cpu")))
assert flip(batch_size=1, num_threads=1, device_id=None).run()[0].at(0).ravel().tolist() == [2, 1]
"""


def download(project: str) -> Path:
    pattern = project.replace("-", "_").replace("==", "-") + "-*.whl"
    if not any(WHEELS.glob(pattern)):
        run(["pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", WHEELS, project])
    return next(WHEELS.glob(pattern))


def print_times(project: str, work: Path) -> None:
    wheel = download(project)
    report = json.loads(run([PKGRUN, "size", "--json", wheel]))
    limit = max(report["size"] * 6 // 10, report["members"][0]["compressed"] + 100_000)

    def split() -> Cost:
        shutil.rmtree(work)
        work.mkdir()
        return timed([PKGRUN, "split", wheel, "--max-size", str(limit), "--allow", "missing", "-w", work])

    check, *others = medians(
        RUNS, lambda: timed([PKGRUN, "check", wheel, "--allow", "missing"]), split, lambda: timed([PKGRUN, "size", wheel])
    )
    ratios = [
        f"{name}/check {cost.seconds / check.seconds:.2f} (CPU {cost.cpu_seconds / check.cpu_seconds:.2f})"
        for name, cost in zip(["split", "size"], others)
    ]
    print(f"{project:28} check {check.seconds:.2f} s ", *ratios, sep="  ", flush=True)


def print_estimates(project: str, work: Path) -> None:
    report = json.loads(run([PKGRUN, "size", "--json", download(project)]))
    for remedy in report["remedies"]:
        if remedy["name"] != "split":
            made = Path(run([PKGRUN, *shlex.split(remedy["command"])[1:-1], work]).strip())
            saved = report["size"] - made.stat().st_size
            figures = f"estimated {remedy['saves'] / 1e6:6.2f} MB, saved {saved / 1e6:6.2f} MB"
            print(f"{project:28} {remedy['name']:6} {figures}, off by {remedy['saves'] / saved - 1:+.0%}", flush=True)
            made.unlink()


def try_installer(name: str, work: Path, projects: list[str]) -> None:
    """The index of the recipe has DALI alone, so its other requirements are installed beforehand."""
    python = work / name / "bin/python"
    run(["uv", "venv", "--quiet", "--python", sys.executable, work / name])
    metadata = email.message_from_string(run(["unzip", "-p", download(DALI), "*.dist-info/METADATA"]))
    run(["uv", "pip", "install", "--python", python, *metadata.get_all("Requires-Dist", [])])

    def tool(*words: str) -> None:
        run(["pip", "--python", python, *words] if name == "pip" else ["uv", "pip", *words, "--python", python])

    def tree() -> set[Path]:
        return {path for path in (work / name).rglob("*") if "dali" in str(path) or "__pycache__" not in path.parts}

    before, index = tree(), f"--index-url={(work / 'dist/simple').as_uri()}"
    for version in "2.4.0", "2.4.1":
        tool("install", index, f"nvidia-dali-cuda130=={version}")
        run([python, "-B", "-c", PIPELINE])
    outdated = [path for path in tree() - before if "2.4.0" in path.name]
    tool("uninstall", *(["--yes"] if name == "pip" else []), *projects)
    if outdated or tree() != before:
        sys.exit(f"{name} left {outdated} after the upgrade, and {sorted(tree() ^ before)} differ after the uninstall")
    print(f"{name}: installed by the main name, ran a pipeline, upgraded, ran it again, and uninstalled without a trace")


def print_installs(work: Path) -> None:
    recipe = (Path(__file__).parent.parent / "examples/dali/wheel.lua").read_text()
    (work / download(DALI).name).symlink_to(download(DALI))
    (work / "next.lua").write_text(recipe.replace("  repair =", '  version = "2.4.1", into = "next",\n  repair ='))
    (work / "wheel.lua").write_text(recipe)
    for name in "wheel.lua", "next.lua":
        run([PKGRUN, name], work)
    made = sorted((work / "dist").glob("*.whl"))
    for wheel in made:
        print(f"{wheel.stat().st_size:11,} bytes  {wheel.name}")
    subprocess.run([PKGRUN, "check", "--max-size", "100MB", "--allow", "rpath", *made], check=True)
    for name in "pip", "uv":
        try_installer(name, work, [wheel.name.split("-")[0] for wheel in made])


def main() -> None:
    task = sys.argv[3]
    download(DALI)
    with tempfile.TemporaryDirectory() as work:
        if task == "install":
            print_installs(Path(work))
        elif task != "download":
            for project in PROJECTS:
                {"times": print_times, "estimates": print_estimates}[task](project, Path(work))


if __name__ == "__main__":
    main()
