"""Exact values: evaluating, comparing, rounding, storing and printing them."""
