"""Stands in for the CUDA allocator."""
