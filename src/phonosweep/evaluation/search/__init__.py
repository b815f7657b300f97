"""Searches for a sample from which SOSFIA learns a map, after Markowska (2025)."""
