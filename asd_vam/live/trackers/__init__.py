"""The drivers, and their catalogue."""
