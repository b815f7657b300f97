"""Metrics, kinds of error, bootstrap intervals and sample searches."""
