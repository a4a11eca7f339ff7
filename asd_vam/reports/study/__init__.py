"""What a team looks at before it trains: the check of a study, and the features of a stimulus."""
