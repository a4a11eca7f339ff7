"""What went wrong in a recording: its timing and position mended, or a reason to give no result."""
