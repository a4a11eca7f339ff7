"""The model, its file and migrations, and the records of its validation."""
