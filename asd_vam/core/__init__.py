"""Shared records, errors, atomic writes and translation."""
