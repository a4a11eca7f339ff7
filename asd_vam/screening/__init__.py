"""The model file, and all that turns one recording into a result with it."""
