"""The names that an exported nbgrader_config.py uses. They need the extra [nbgrader]."""

from blattwerk.nbgrader.autograde import SubmissionExporter
from blattwerk.nbgrader.manual_grades import ExportWithStatus, FollowManualGrades

__all__ = ["ExportWithStatus", "FollowManualGrades", "SubmissionExporter"]
