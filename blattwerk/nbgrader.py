"""The names that an exported nbgrader_config.py uses. They need the extra [nbgrader]."""

from grader.exports.nbgrader.autograde import SubmissionExporter
from grader.exports.nbgrader.returning import ExportWithStatus, FollowManualGrades

__all__ = ["ExportWithStatus", "FollowManualGrades", "SubmissionExporter"]
