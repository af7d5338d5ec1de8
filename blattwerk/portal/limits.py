"""The sizes and rates that the site accepts. docs/site.md states them."""

from collections import OrderedDict
from threading import Lock
from time import monotonic

UPLOAD_MB = 20
FORM_MB = 2
ANSWER_CHARACTERS = 5_000
TEXT_CHARACTERS = 20_000  # free text and code
PHOTO_PAGES = 40  # of a paper, in one upload
HAND_INS = 100  # per student and sheet
HAND_INS_MB = 200  # the same
PICTURE_PIXELS = 2400  # the longer side, to which a larger picture is scaled
DECODED_MEGAPIXELS = 50  # A JPEG is scaled while it is decoded, so it may have more.
DRAFT_FILES_MB = 50  # the photos and PDFs of all parts of a sheet
STORED_FILES_MB = 200  # per student and sheet, with those that were removed again

# For staff
STAFF_UPLOAD_MB = 2_000  # all files of a form
STAFF_FILES = 500
STAFF_REQUEST_MB = 50  # which is all that a browser without JavaScript can upload
STAFF_PIECE_MB = 8

# How often an open page asks what others have saved
FOLLOW_TEAM_SECONDS = 4
FOLLOW_SECONDS = 30  # and whenever the student returns to it

# Per minute
REQUESTS = 900  # per person
PROCESSOR_SECONDS = 10  # per student, for reading their answers and notebooks
HAND_IN_ATTEMPTS = 30  # per student
PRACTICE = 120  # pages and checks, per student
ANONYMOUS = 1_200  # per network address, which a whole lecture hall may share
WRONG_LINKS = 30  # per network address

_REMEMBERED = 50_000


class Rate:
    """A token bucket for each key: a minute's allowance at once, and then its steady refill."""

    def __init__(self, per_minute: int) -> None:
        self._size = per_minute
        self._buckets: OrderedDict[object, tuple[float, float]] = OrderedDict()
        self._lock = Lock()

    def allows(self, key: object, cost: float = 1) -> bool:
        """Take the cost from the key's bucket, if it holds that much."""
        with self._lock:
            is_allowed = (left := self._left(key)) >= cost
            self._keep(key, left - cost if is_allowed else left)
            return is_allowed

    def charge(self, key: object, cost: float) -> None:
        """Take a cost that is only known afterwards. A bucket in debt allows nothing."""
        with self._lock:
            self._keep(key, self._left(key) - cost)

    def _left(self, key: object) -> float:
        left, then = self._buckets.pop(key, (self._size, monotonic()))
        return min(self._size, left + (monotonic() - then) * self._size / 60)

    def _keep(self, key: object, left: float) -> None:
        self._buckets[key] = left, monotonic()
        if len(self._buckets) > _REMEMBERED:
            self._buckets.popitem(last=False)
