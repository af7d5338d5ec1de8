"""Importing an nbgrader course, and exporting one in which Blattwerk does the marking."""
