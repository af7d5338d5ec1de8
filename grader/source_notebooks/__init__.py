"""Marking what students make of an nbgrader source notebook: find its cells, run its tests, give the points."""
