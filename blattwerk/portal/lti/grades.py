"""Posting settled grades to the platform's gradebook."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.contrib.flask.service_connector import FlaskServiceConnector
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.results import Results, StudentResult
from blattwerk.portal.links import is_unprotected
from blattwerk.portal.lti.accounts import Account, editing_accounts, read_accounts
from blattwerk.portal.lti.tool import Connection, configuration, registered
from blattwerk.workers import Progress, silent

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
_UNSETTLED = {"review": "Under review, so not posted", "missing": "Nothing handed in, so not posted"}


@dataclass
class Posted:
    report: Exported = field(default_factory=Exported)
    count: int = 0
    failures: int = 0


def post_grades(course: Course, title: str, results: Results, progress: Progress = silent) -> Posted:
    """Post each final mark. Posting again only repeats or corrects what the platform holds."""
    lti, accounts, posted = registered(course), read_accounts(course.root).students, Posted()
    registration = configuration(course).find_registration_by_params(lti.issuer, str(lti.client_id))
    with Connection() as connection:
        gradebook = _Gradebook(course, results.sheet, title, FlaskServiceConnector(registration, connection))
        for done, (id, result) in enumerate(results.students.items(), 1):
            if result.status != "graded":
                posted.report.name(_UNSETTLED[result.status], id)
            elif id not in accounts or accounts[id].issuer != lti.issuer:
                posted.report.name("Never came in from the platform, so not posted", id)
            elif refusal := gradebook.post(accounts[id], result):
                posted.report.name(refusal, id)
                posted.failures += 1
            else:
                posted.count += 1
            progress("Posting", done, len(results.students))
    return posted


@dataclass
class _Gradebook:
    course: Course
    sheet: str
    title: str
    connector: FlaskServiceConnector
    _columns: dict[tuple[str, ...], str] = field(default_factory=dict)

    def post(self, account: Account, result: StudentResult) -> str:
        """Why this one grade was not taken, or "". Raises BlattwerkError if none can be."""
        if SCORE_SCOPE not in account.scope:
            return "Their activity takes no grades. Allow that on the platform, and have them open it again"
        data: Any = {"scope": account.scope, "lineitems": account.gradebook}
        service = AssignmentsGradesService(self.connector, data)
        try:
            self._sign_in(account)
            if not (column := self._column(account, service, result.max_points)):
                return f"No column for this sheet. Have them open an activity with sheet={self.sheet}"
            service.put_grade(_grade(account, result), LineItem().set_id(column))
        except LtiServiceException as error:
            return f"Refused by the platform with status {error.response.status_code}"
        except (requests.RequestException, LtiException) as error:
            raise BlattwerkError(
                f"The platform does not answer as it should: {error}. Run this again."
            ) from error
        return ""

    def _sign_in(self, account: Account) -> None:
        try:
            self.connector.get_access_token(account.scope)
        except LtiServiceException as error:
            raise BlattwerkError(
                f"The platform gave no access token (status {error.response.status_code}). It must be able "
                "to fetch the site's key, so `blattwerk serve` has to run. Check [lti] in course.toml too."
            ) from error

    def _column(self, account: Account, service: AssignmentsGradesService, most: float) -> str:
        key = (account.gradebook, account.columns.get(self.sheet, ""), account.columns.get("", ""))
        if key not in self._columns:
            self._columns[key] = key[1] or self._any_column(account, service, most)
        if self._columns[key] and is_unprotected(self._columns[key]):
            raise BlattwerkError(f"The platform takes grades at {self._columns[key]}, which has no TLS.")
        return self._columns[key]

    def _any_column(self, account: Account, service: AssignmentsGradesService, most: float) -> str:
        """For a student who has not opened the sheet's own activity."""
        classmates = read_accounts(self.course.root).students.values()
        for other in classmates if account.gradebook else ():
            if other.gradebook == account.gradebook and self.sheet in other.columns:
                return other.columns[self.sheet]
        if account.gradebook and service.can_create_lineitem():
            wanted = LineItem().set_tag(self.sheet).set_label(self.title).set_score_maximum(most)
            return service.find_or_create_lineitem(wanted).get_id() or ""
        # An activity that names no sheet has one column, and a second sheet must not overwrite the first.
        if not (general := account.columns.get("")):
            return ""
        with editing_accounts(self.course.root) as accounts:
            return general if accounts.posted.setdefault(general, self.sheet) == self.sheet else ""


def _grade(account: Account, result: StudentResult) -> Grade:
    grade = Grade().set_user_id(account.subject).set_score_given(result.points)
    grade.set_score_maximum(result.max_points).set_activity_progress("Completed")
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    return grade.set_grading_progress("FullyGraded").set_timestamp(now)
