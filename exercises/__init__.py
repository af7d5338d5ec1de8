"""The built-in exercises, one folder each. They are loaded by path, like a course's own."""
