"""Eye-tracker exports: readers, the fixation filter and quality."""
