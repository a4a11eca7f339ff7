"""A clinic's work, the same for `screen` and the page: its file, its models, its children and their results."""
