"""Prints generated TOML documents as JSON, each with what tomllib reads. Usage: toml_cases.py COUNT SEED

Half are damaged by one edit. What tomllib refuses has no "value". Times and floats, which JSON lacks or would round,
become text that starts with "time" or "float".
"""

import datetime
import json
import random
import re
import sys
import tomllib

rng = random.Random(int(sys.argv[2]))

SCALARS = r'''true|false|0|-17|+1_000|0xdead_BEEF|0o17|0b101|9223372036854775807|1.5|-0.0|6e-1_0|1E+3|3.14_15|inf|-inf|nan|
""|"a b"|"é\u00e9\U0001F600"|"\t\"\\\n\b\f\r"|"# no"|''|'C:\x'|'"'|1979-05-27|2024-02-29|07:32:00|00:00:59.125|
1979-05-27T07:32:00Z|1979-05-27 07:32:00.5-07:00|1979-05-27t07:32:00'''.replace("\n", "").split("|")
SCALARS += ['"""\na\n"b" ""c"""', '"""a\\\n  \n b"""""', "'''\na\\n'b'''''", '"""a\r\nb"""']

# pkgrun reads TOML 1.1. Where an edit may have led into what that adds, a refusal by tomllib proves nothing.
NEWER = re.compile(r"\\[ex]|(?<![\d:])\d\d:\d\d(?!:)(?<!-07:00)|\{.*(,\s*\}|#|\n.*\})", re.DOTALL)


def key():
    names = ["a", "b", "c", "1", "x-y_z", '"a"', "'b'", '""', '"a.b"', '"é"']
    return rng.choice([".", ".", " . "]).join(rng.choices(names, k=rng.choice([1, 1, 1, 2, 3])))


def value(depth=0):
    kind, count = rng.random(), rng.randint(0, 3)
    if depth < 3 and kind < 0.15:
        items = rng.choice([",", ", ", ",\n", ", # c\n"]).join(value(depth + 1) for _ in range(count))
        return "[" + items + rng.choice(["", "", ",", "\n"]) + "]"
    if depth < 3 and kind < 0.25:
        return "{" + ", ".join(f"{key()} = {value(depth + 1)}" for _ in range(count)) + "}"
    return rng.choice(SCALARS)


def line():
    shape = rng.choice(["{0} = {1}"] * 4 + ["\t{0}={1} # é", "[{0}]", "[ {0} ]", "[[{0}]]", "# c", ""])
    return shape.format(key(), value())


def document():
    text = rng.choice(["\n", "\n", "\r\n"]).join(line() for _ in range(rng.randint(1, 6)))
    if rng.random() < 0.5:
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(["", "", *"\"'[]{}.,=#_-+:\\019eT \n\r\x01\x7fé"]) + text[at + rng.randint(0, 1):]
    return text


def plain(item):
    if isinstance(item, dict):
        return {name: plain(each) for name, each in item.items()}
    if isinstance(item, list):
        return [plain(each) for each in item]
    if isinstance(item, (datetime.date, datetime.time)):
        return "time " + re.sub(r"(\.\d*?)0+\b", r"\1", item.isoformat())
    if isinstance(item, float):
        return f"float {item:.17g}"
    if isinstance(item, int) and not isinstance(item, bool) and not -(2**63) <= item < 2**63:
        raise OverflowError("TOML lets a reader stop at 64 bits")
    return item


cases = []
while len(cases) < int(sys.argv[1]):
    source = document()
    try:
        cases.append({"source": source, "value": plain(tomllib.loads(source))})
    except (tomllib.TOMLDecodeError, OverflowError):
        if not NEWER.search(source):
            cases.append({"source": source})
json.dump(cases, sys.stdout)
