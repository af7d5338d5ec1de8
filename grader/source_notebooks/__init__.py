"""Marking what students make of an nbgrader source notebook, by running its tests."""
