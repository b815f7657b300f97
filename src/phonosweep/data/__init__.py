"""Pair files, lexica, downloads and splits."""
