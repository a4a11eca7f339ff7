"""From gaze to an assessment: repair, gates, measures and the rule."""
