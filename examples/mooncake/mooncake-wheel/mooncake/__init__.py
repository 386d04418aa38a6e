"""Stands in for Mooncake's Python package."""
