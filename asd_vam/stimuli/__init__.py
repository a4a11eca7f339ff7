"""Media: frames, motion, cuts, segments, layout and the composer."""
