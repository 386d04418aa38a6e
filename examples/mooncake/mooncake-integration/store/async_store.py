"""Stands in for the store's asynchronous client."""
