"""Segments, the groups' maps, and one person's gaze on them."""
