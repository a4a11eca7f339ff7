"""The parts of the folder that `kit` writes for a clinic."""
