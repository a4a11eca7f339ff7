"""What is said of a model: its card, the guide of its kit, and the PDF of `evaluate`. A child's report quotes it."""
