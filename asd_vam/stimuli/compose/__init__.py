"""Building a preferential-looking video from clips."""
