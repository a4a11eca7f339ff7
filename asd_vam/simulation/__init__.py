"""Made-up viewers, and accidents put into recordings."""
