"""A greeting from C, with a word from libyaml."""

from hello._hello import yaml_version


def greet(name: str) -> str:
    return f"Hello, {name}, from libyaml {yaml_version()}"
