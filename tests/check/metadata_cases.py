"""Prints generated METADATA files as JSON, each with whether PyPI would take it. Usage: metadata_cases.py COUNT SEED

`packaging` gives the verdict. PyPI's further rules are judged by the libraries that it uses for them.
"""

import email.utils
import json
import random
import sys

import email_validator
import rfc3986
from packaging.metadata import Metadata
from packaging.requirements import Requirement

rng = random.Random(int(sys.argv[2]))


def one(choices):
    return rng.choice(choices.split("|"))


def mostly(usual, odd):
    return one(usual if rng.random() < 0.85 else odd)


def some(make, separator, most=3):
    return separator.join(make() for _ in range(rng.randint(1, most)))


def name():
    return mostly("demo|Demo.Pkg|a_b-c|x|3d", "|-a|a-|a_|a b|é|a/b|a..b|a ")


def version():
    release = mostly("1|1.0|3.6|2.1.0|01.2|1!2.0|v1.0", "|1.|.1|1..0|x|1.x|1 .0")
    return release + mostly("|||a1|.post2|rc|.dev0|-1|-Beta_2", ".*|.*|+cu121|+cu121|+|+a..b|a1.*|.*.1|-|.dev1a1")


def clause():
    return mostly("==|!=|>=|<=|<|>|~=", "===|=|=>||<>") + mostly("", " ") + version()


def clauses():
    return mostly("", ",| ") + some(clause, mostly(",|, | , ", ",,| "), 2) + mostly("", ",| ")


def comparison():
    variable = mostly("python_version|os_name|extra|sys_platform", "os.name|python_implementation|python|os_name2|")
    sides = [variable, mostly("'3.9'|\"linux\"|'a b'|''", "3.9|'open|os_name")]
    text = mostly(" == |<| >= | in | not in | != ", " = | is |in| notin |===").join(rng.sample(sides, 2))
    return mostly("{}", "({})|({}|{})|(({}))").format(text)


def requirement():
    text = name() + mostly("|||[a]|[a, b_c]| [a]", "[]|[a,]|[a b]|[a|[-a]")
    text += mostly("|{}| {}| ({})", "({}|()| @ https://example.org/x.whl ").format(clauses())
    return text + mostly("||; {}|;{}", ";| {}").format(some(comparison, mostly(" and | or ", " | && | AND "), 2))


def mail():
    user = mostly("dev|first.last|a+b|o'neil|é", "|.a|a.|a..b")
    domain = mostly("example.org|a.b-c.io|X.ORG", "localhost|host|a.local|a.test|-a.org|a..org|a_b.org|1.2.3.4|a.org.")
    shape = mostly('{}|{}|Ann Lee <{}>|"Lee, Ann" <{}>|{} (Ann)', "Some Name|Ann <ann>|{}, b@example.org|<{}>|UNKNOWN|")
    return shape.format(user + mostly("@", "|@@") + domain)


def url():
    scheme = mostly("https://|http://|HTTPS://", "|www.|ftp://|git+https://|//|https:")
    return scheme + mostly("example.org|a.b:8080|u@a.org", "a.org:99999|[::1]") + mostly("|/|/a?b=c#d", "/a b|/é|/%|/[a]")


def licence():
    return mostly("MIT|apache-2.0|GPL-2.0+|LicenseRef-Own.1", "BSD|Apache 2.0|LicenseRef-|LicenseRef-a+|LicenseRef-a_b|")


def expression():
    terms = some(lambda: mostly("{}", "({})|({}|{} WITH LLVM-exception|{} WITH MIT").format(licence()), "\0")
    return terms.replace("\0", mostly(" OR | and ", " |, |/| WITH "))


def content_type():
    text = mostly("text/plain|text/x-rst|text/markdown|Text/Markdown", "|markdown|text/html|text/rst|text")
    for _ in range(rng.randint(0, 2)):
        text += mostly('; charset=UTF-8|;charset="utf-8"|; variant=GFM|; variant=CommonMark|; x=y',
                       "; charset=latin1|; variant=gfm|; charset|, x=y|; x=a b")
    return text + mostly("", ";| ")


def import_name():
    return mostly("a|a.b|_c1|é", "|1a|a.|class|a.None|a-b|a b") + mostly("||; private| ;private", ";|; public")


def free_text():
    return mostly("Some words|é", "|two\n  lines|a\u2028b|" + "é" * 512 + "|" + "é" * 513 + "|\udce9")


FIELDS = {
    "Requires-Dist": requirement, "Provides-Dist": requirement, "Obsoletes-Dist": requirement,
    "Requires-Python": clauses, "Provides-Extra": name, "Author-email": mail, "Maintainer-email": mail,
    "Home-page": url, "Download-URL": url, "License-Expression": expression, "Description-Content-Type": content_type,
    "Import-Name": import_name, "Import-Namespace": import_name, "Summary": free_text,
    "Project-URL": lambda: mostly("Docs, |Source,|Bug Tracker , ", "|, |" + "x" * 33 + ", ") + url(),
    "License-File": lambda: mostly("LICENSE|a/b.txt|.a", "../L|/L|a\\b|L*|./L|a//b|a/|C:L|a..b|"),
    "Dynamic": lambda: mostly("summary|Requires-Dist|license-file", "Name|version|dynamic|colour|"),
}
OTHERS = ("Platform|Supported-Platform|Description|Keywords|Author|Maintainer|License|Classifier|Requires|Provides|"
          "Obsoletes|Requires-External|Name|Colour")


def case():
    lines = ["Metadata-Version: " + mostly("2.5|2.5|2.4", "1.0|1.1|1.2|2.0|2.1|2.1|2.2|2.3|2.6|3")]
    odd = rng.random() < 0.1
    lines += ["Name: " + (name() if odd else "demo"), "Version: " + (version().split("+")[0] if odd else "1.0")]
    if rng.random() < 0.02:
        lines.remove(rng.choice(lines))
    for _ in range(rng.randint(1, 2)):
        field = mostly("|".join([*FIELDS, *["Requires-Dist"] * 4]), OTHERS)
        for _ in range(int(mostly("1", "2"))):
            lines.append(f"{field.lower() if rng.random() < 0.1 else field}: {FIELDS.get(field, free_text)()}")
    return ("\n".join(lines) + mostly("\n|\n\nThe body\n", "\n\n\udce9\n")).encode(errors="surrogateescape")


def check_url(text):
    rules = rfc3986.validators.Validator().allow_schemes("http", "https").require_presence_of("scheme")
    rules.check_validity_of("scheme", "host", "port", "path", "query")
    rules.validate(rfc3986.uri_reference(text).normalize())


def judge(data):
    found = Metadata.from_email(data)
    assert found.metadata_version != "2.6" and len(found.summary or "") <= 512
    assert not (found.license and found.license_expression) and "dynamic" not in (found.dynamic or [])
    for text in {found.author_email, found.maintainer_email} - {None, "UNKNOWN"}:
        # Older Pythons give the first address of a list, and PyPI's gives none.
        if len(email.utils.getaddresses([text])) == 1 and (address := email.utils.parseaddr(text)[1]):
            email_validator.validate_email(address, check_deliverability=False)
    for text in {found.home_page, found.download_url} - {None}:
        check_url(text)
    for label, text in (found.project_urls or {}).items():
        assert 0 < len(label) <= 32
        check_url(text)
    for each in [*(found.requires_dist or []), *(found.provides_dist or []), *(found.obsoletes_dist or [])]:
        assert not Requirement(str(each)).url


def verdict(data):
    try:
        judge(data)
    except (ExceptionGroup, AssertionError, ValueError, rfc3986.exceptions.RFC3986Exception) as error:
        return repr(error)
    return False


files = [case() for _ in range(int(sys.argv[1]))]
json.dump([{"hex": data.hex(), "refusal": verdict(data)} for data in files], sys.stdout)
