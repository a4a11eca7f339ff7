"""Live recording: trackers, the steps of a session, and the file that it writes."""
