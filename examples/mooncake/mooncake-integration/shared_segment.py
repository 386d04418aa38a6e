"""Stands in for the wrapper of shared segments."""
