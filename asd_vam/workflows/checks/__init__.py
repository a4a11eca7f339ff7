"""The parts of `check`. Each gathers problems and raises none."""
