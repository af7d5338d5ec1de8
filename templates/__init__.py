"""Jinja templates and interface texts. A course overrides any of them by name."""
