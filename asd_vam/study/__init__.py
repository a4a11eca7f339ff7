"""Studies: their description, participants and importers, and gaze put onto stimuli."""
