"""Holds the extension and, in lib/, its libraries."""
