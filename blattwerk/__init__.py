"""Personal exercise sheets with exact answers."""
