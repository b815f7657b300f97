"""Transformers with a simulation-induced prior."""
