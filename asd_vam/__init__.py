"""Autism screening from one short eye-tracking recording."""

__version__ = "0.1.0"
