"""Post settled grades to the platform's gradebook."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from time import sleep
from typing import Any

import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.contrib.flask.service_connector import FlaskServiceConnector
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.grader.platforms.gradebooks import why_no_grade
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.results import Results, StudentResult
from blattwerk.portal.links import is_unprotected
from blattwerk.portal.lti.accounts import Account, Membership, editing_accounts, read_accounts
from blattwerk.portal.lti.courses import course_name, current_courses
from blattwerk.portal.lti.tool import Connection, configuration, is_temporary, reason, registered
from blattwerk.workers import Progress, silent

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
PAUSES = (2, 10, 60)  # seconds before each further try, while the platform takes nothing
_NO_HANDLER = (400, 404, 405, 501)


@dataclass
class Posted:
    report: Exported = field(default_factory=Exported)
    count: int = 0
    failures: int = 0


def post_grades(course: Course, title: str, results: Results, progress: Progress = silent) -> Posted:
    """Post each final mark. Posting again only repeats or corrects what the platform holds."""
    lti, posted = registered(course), Posted()
    known = read_accounts(course.root).students
    accounts = {id: known[id] for id in results.students if id in known and known[id].issuer == lti.issuer}
    courses = current_courses(lti, accounts, len(results.students))
    posted.report.notices.extend(
        f"Grades go to the course {course_name(each, accounts)}." for each in courses
    )
    registration = configuration(course).find_registration_by_params(lti.issuer, str(lti.client_id))
    with Connection() as connection:
        connector = FlaskServiceConnector(registration, connection)
        gradebook = _Gradebook(course, results.sheet, title, connector, list(accounts.values()), courses)
        for done, (id, result) in enumerate(results.students.items(), 1):
            if cause := why_no_grade(results, id):
                posted.report.name(f"{cause}, so not posted", id)
            elif id not in accounts:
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
    accounts: list[Account]
    courses: list[str]  # on the platform
    _columns: dict[str, str] = field(default_factory=dict)  # by course, for those without one of their own
    _pauses: list[float] = field(default_factory=lambda: list(PAUSES))

    def post(self, account: Account, result: StudentResult) -> str:
        """Why this one grade was not taken, or "". Raises BlattwerkError if none can be."""
        course = next((each for each in self.courses if each in account.courses), "")
        if account.courses and not course:
            return "Came in only from another course, so not posted. Have them open this course's activity"
        if not course or SCORE_SCOPE not in account.courses[course].scope:
            return "Their activity takes no grades. Allow that on the platform, and have them open it again"
        while True:
            try:
                return self._try(account, course, result)
            except (requests.RequestException, LtiException) as error:
                if not (self._pauses and is_temporary(error)):
                    return self._refusal(error)
                sleep(self._pauses.pop(0))

    def _try(self, account: Account, course: str, result: StudentResult) -> str:
        member = account.courses[course]
        data: Any = {"scope": member.scope, "lineitems": member.gradebook}
        service = AssignmentsGradesService(self.connector, data)
        self._sign_in(member)
        column = member.columns.get(self.sheet) or self._shared_column(course, member, service, result)
        if not (column := column or self._general_column(member)):
            return f"No column for this sheet. Have them open an activity with sheet={self.sheet}"
        if is_unprotected(column):
            raise BlattwerkError(f"The platform takes grades at {column}, which has no TLS.")
        service.put_grade(_grade(account, result), LineItem().set_id(column))
        self._pauses = list(PAUSES)
        return ""

    def _refusal(self, error: Exception) -> str:
        if not isinstance(error, LtiServiceException):
            raise BlattwerkError(
                f"The platform does not answer as it should: {error}. Run this again."
            ) from error
        said = f"Refused by the platform ({reason(error.response)})"
        if error.response.status_code == 404:  # ILIAS knows a student only in the objects that they opened.
            return f"{said}. Have them open the activity with sheet={self.sheet}"
        return said

    def _sign_in(self, member: Membership) -> None:
        try:
            self.connector.get_access_token(member.scope)
        except LtiServiceException as error:
            if self._pauses and is_temporary(error):
                raise
            raise BlattwerkError(
                f"The platform gave no access token ({reason(error.response)}). It must be able "
                "to fetch the site's key, so `blattwerk serve` has to run. Check [lti] in course.toml too."
            ) from error

    def _shared_column(
        self, course: str, member: Membership, service: AssignmentsGradesService, result: StudentResult
    ) -> str:
        """The column of the sheet's activity, as a classmate opened it, or else one that is made for it."""
        if not self._columns.get(course):
            classmates = [each.courses[course] for each in self.accounts if course in each.courses]
            opened = next((each.columns[self.sheet] for each in classmates if self.sheet in each.columns), "")
            link = max(each.link for each in classmates)
            self._columns[course] = opened or self._made_column(member, service, result.max_points, link)
        return self._columns[course]

    def _made_column(
        self, member: Membership, service: AssignmentsGradesService, most: float, link: str
    ) -> str:
        if not (member.gradebook and service.can_create_lineitem()):
            return ""
        wanted = LineItem().set_tag(self.sheet).set_label(self.title).set_score_maximum(most)
        if link:
            wanted.set_resource_link_id(link)
        try:
            return service.find_or_create_lineitem(wanted).get_id() or ""
        except LtiServiceException as error:
            if error.response.status_code in _NO_HANDLER:  # Older versions of ILIAS only claim to make them.
                return ""
            raise

    def _general_column(self, member: Membership) -> str:
        """An activity that names no sheet has one column, and a second sheet must not overwrite the first."""
        if not (general := member.columns.get("")):
            return ""
        with editing_accounts(self.course.root) as accounts:
            return general if accounts.posted.setdefault(general, self.sheet) == self.sheet else ""


def _grade(account: Account, result: StudentResult) -> Grade:
    grade = Grade().set_user_id(account.subject).set_score_given(result.points)
    grade.set_score_maximum(result.max_points).set_activity_progress("Completed")
    # Otherwise Canvas takes each score as a hand-in of today: it deducts for lateness and counts an attempt.
    grade.set_extra_claims({CANVAS_SUBMISSION: {"new_submission": False}})
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    return grade.set_grading_progress("FullyGraded").set_timestamp(now)
