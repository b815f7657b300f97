"""SOSFIA and factoring by feature."""
