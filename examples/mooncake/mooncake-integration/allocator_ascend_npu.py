"""Stands in for the Ascend allocator."""
