"""A learner of ordered, readable rules."""
