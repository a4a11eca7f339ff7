"""One child's report."""
