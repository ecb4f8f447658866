"""Apply the user's corrections on top of what the model predicted."""
