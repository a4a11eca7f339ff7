"""Visual attention models: pixel sampling, learners and group maps."""
