"""Folds, reference values, the cut-off and validation."""
