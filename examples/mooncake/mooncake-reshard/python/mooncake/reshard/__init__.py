"""Stands in for the package that reshards weights."""
