"""The study schema, the plan, the cell store and the workers."""
