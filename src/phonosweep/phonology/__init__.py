"""Segments, feature charts, the rule notation and its compilation."""
