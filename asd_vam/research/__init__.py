"""Feature importance, map quality, cohort statistics and experiment grids."""
