"""Mended gaze to a score: against both groups for a label, and against the reference group for a centile."""
