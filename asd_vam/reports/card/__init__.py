"""The model card and the evaluation report."""
