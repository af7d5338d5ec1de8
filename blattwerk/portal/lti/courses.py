"""Which of the platform's courses take the grades.

One registration serves all of a platform's courses, so a repeating student can come in from last year's.
"""

from collections import Counter
from collections.abc import Mapping

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.settings import Lti
from blattwerk.portal.lti.accounts import Account


def current_courses(lti: Lti, accounts: Mapping[str, Account], class_size: int) -> list[str]:
    """Those under `courses`, or else the only one, or the only one that most of the class came in from."""
    counts = Counter(course for account in accounts.values() for course in account.courses)
    if lti.courses:
        addresses = {m.address: key for account in accounts.values() for key, m in account.courses.items()}
        named = [str(each) if str(each) in counts else addresses.get(str(each), "") for each in lti.courses]
        found = [course for course in named if course]
    else:
        found = [course for course, count in counts.items() if len(counts) == 1 or count > class_size / 2]
        found = found if len(found) == 1 else []
    if counts and not found:
        listed = "".join(f"\n  {course_name(c, accounts)}: {count}" for c, count in counts.most_common())
        raise BlattwerkError(
            f"Nothing was posted, since it is unclear which course takes the grades. "
            f"Students by course:{listed}"
            '\nName the present one under [lti] in course.toml, as in: courses = ["ID"]'
        )
    return found


def course_name(course: str, accounts: Mapping[str, Account]) -> str:
    titles = (account.courses[course].title for account in accounts.values() if course in account.courses)
    return f'"{course}" ({title})' if (title := max(titles, default="")) else f'"{course}"'
