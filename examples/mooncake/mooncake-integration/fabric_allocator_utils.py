"""Stands in for what the allocators share."""
