"""The features that need only a frame's pixels."""
