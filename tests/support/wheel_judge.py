"""Reads wheels with Python's own zipfile and with `packaging`, and forges damaged ones."""

import base64
import csv
import hashlib
import io
import json
import sys
import zipfile
from pathlib import Path

from packaging.metadata import Metadata, parse_email
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename


def digest(data, algorithm="sha256"):
    return f"{algorithm}=" + base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest()).decode().rstrip("=")


def comparable(metadata):
    raw, unparsed = parse_email(metadata)
    raw["requires_dist"] = sorted(str(Requirement(line)) for line in raw.get("requires_dist", []))
    return {**raw, **unparsed}


def read(path):
    """Verifies the file name, RECORD and METADATA, and prints what the wheel holds."""
    with zipfile.ZipFile(path) as archive:
        files = {entry.filename: archive.read(entry) for entry in archive.infolist() if not entry.is_dir()}
        executables = [entry.filename for entry in archive.infolist() if entry.external_attr >> 16 & 0o100]
    info = "-".join(Path(path).name.split("-")[:2]) + ".dist-info/"
    rows = sorted(csv.reader(io.StringIO(files[info + "RECORD"].decode())))
    expected = [[name, digest(data), str(len(data))] for name, data in files.items() if name != info + "RECORD"]
    assert rows == sorted([*expected, [info + "RECORD", "", ""]]), rows
    name, version, _, tags = parse_wheel_filename(Path(path).name)
    wheel = files[info + "WHEEL"].decode().splitlines()
    assert sorted(line[5:] for line in wheel if line.startswith("Tag: ")) == sorted(map(str, tags)), wheel
    metadata = Metadata.from_email(files[info + "METADATA"], validate=True)
    assert metadata.version == version and metadata.name.lower().replace(".", "-").replace("_", "-") == name
    result = {"names": list(files), "executables": executables, "wheel": wheel}
    print(json.dumps({**result, "metadata": comparable(files[info + "METADATA"])}))


def forge(path, directory, algorithm="sha256"):
    """Zips a directory as it is, with a right RECORD unless it has one."""
    paths = sorted(file for file in Path(directory).rglob("*") if file.is_file())
    files = {str(file.relative_to(directory)): file.read_bytes() for file in paths}
    record = next((name.split("/")[0] + "/RECORD" for name in files if ".dist-info/" in name), "RECORD")
    rows = io.StringIO()
    listed = ([name, digest(data, algorithm), len(data)] for name, data in files.items())
    csv.writer(rows).writerows([*listed, [record, "", ""]])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {record: rows.getvalue(), **files}.items():
            archive.writestr(name, data)


def metadata(path):
    print(json.dumps(comparable(Path(path).read_bytes())))


{"read": read, "forge": forge, "metadata": metadata}[sys.argv[1]](*sys.argv[2:])
