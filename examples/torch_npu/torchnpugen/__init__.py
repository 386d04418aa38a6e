"""Generates the bindings. It ships in the wheel, for those who write operators of their own."""
