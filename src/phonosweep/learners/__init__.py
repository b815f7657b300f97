"""Learners behind one interface (base.py), looked up lazily by name (lookup.py)."""
