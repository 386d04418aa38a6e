"""Newer revisions compile one extension here. Only newer.lua runs it."""

from setuptools import Extension, setup

setup(packages=["mooncake"], ext_modules=[Extension("mooncake._fast_copy", ["mooncake/_fast_copy.c"])])
