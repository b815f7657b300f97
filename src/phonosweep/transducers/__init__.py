"""Subsequential transducers: the type, skeletons, random machines and drawings."""
