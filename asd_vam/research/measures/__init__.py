"""The tables that a paper needs: each person's measures, the groups' time courses and their differences."""
