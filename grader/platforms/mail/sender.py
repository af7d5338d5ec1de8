"""Choose the letters that are still to be sent, and send them at the pace that the server allows."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from time import sleep

from blattwerk.errors import BlattwerkError
from blattwerk.files.spreadsheet_damage import id_finder
from blattwerk.grader.platforms.mail.letters import Letter, Mailing, address, message
from blattwerk.grader.platforms.mail.log import Log
from blattwerk.grader.platforms.mail.smtp import LetterRefused, Server, ServerBusy, Unanswered
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.workers import Progress

PAUSES = (2, 10, 60)  # seconds before each further try, while the server takes nothing
MAX_PUT_OFF = 3  # letters in a row; so many mean that the server is at its limit, not one mailbox full
MAX_REFUSED_ALIKE = 3  # letters in a row; then the cause is the sender or a quota, and not the addresses
_UNSURE = "May have arrived, since the server's answer was lost (to send it again: --again ID)"


@dataclass(frozen=True)
class Plan:
    letters: list[Letter]
    changed: int  # of these, how many replace one that was sent
    sent_before: int


def plan(mailing: Mailing, log: Log, again: Collection[str] = ()) -> Plan:
    """Choose what to send, and name in the mailing's report whom it cannot reach."""
    ids = {letter.student.id for letter in mailing.letters}
    repeated = set(map(id_finder(ids), again))
    if unknown := repeated - ids:
        raise BlattwerkError(f"There is no letter for '{min(unknown)}' to send again.")
    owners = Counter(letter.student.email.casefold() for letter in mailing.letters)
    due, states = [], Counter[str]()
    for letter in mailing.letters:
        student = letter.student
        state = "new" if student.id in repeated else log.state(letter)
        if cause := _unreachable(student.email, owners[student.email.casefold()]):
            mailing.report.name(cause, f"{student.id} ({student.email})" if student.email else student.id)
            continue
        states[state] += 1
        if state == "sending":
            mailing.report.name(_UNSURE, student.id)
        elif state != "sent":
            due.append(letter)
    due.sort(key=lambda letter: log.state(letter) == "failed")  # Bad addresses must not hold up the rest.
    return Plan(due, states["changed"], states["sent"])


def _unreachable(email: str, owners: int) -> str:
    if not email:
        return "No email address in the roster"
    if address(email) is None:
        return "Not one valid email address"
    return "Left out, since several students have this address" if owners > 1 else ""


class Sender:
    """Sends letters one by one. `sent` and `report` tell how far it got, however it ends."""

    def __init__(self, server: Server, log: Log, per_minute: float | None) -> None:
        self.sent, self.report = 0, Exported()
        self._server, self._log = server, log
        self._interval = 60 / per_minute if per_minute else 0
        self._pauses = list(PAUSES)
        self._refusals: list[LetterRefused] = []
        self._alike = 0  # how many of the latest letters were refused in the same words

    def send(self, mailing: Mailing, letters: Sequence[Letter], progress: Progress) -> None:
        """Raises BlattwerkError if letters are left that another run may get through."""
        try:
            self._connect()
            mailing.on_start([letter.student.id for letter in letters])
            left, answer = self._send_each(letters, progress)
        finally:
            self._server.close()
        if left:
            raise BlattwerkError(
                f"The mail server takes no more for now ({answer}). Letters left: {left}. "
                "Run this again later: it sends only those."
            )
        if failed := [each for each in self._refusals if not (self.sent and each.is_about_address)]:
            raise BlattwerkError(f"The mail server refused mail ({failed[-1]}). The next run tries again.")

    def _connect(self) -> None:
        try:
            self._server.connect()
        except ServerBusy as error:
            raise BlattwerkError(f"The mail server is busy ({error}). Run this again later.") from error

    def _send_each(self, letters: Sequence[Letter], progress: Progress) -> tuple[int, str]:
        """Returns how many letters the server put off, and its last reason."""
        left, in_a_row, answer = 0, 0, ""
        for done, letter in enumerate(letters, 1):
            sleep(self._interval if done > 1 else 0)
            try:
                self._with_patience(letter)
                in_a_row = 0
            except ServerBusy as error:
                left, in_a_row, answer = left + 1, in_a_row + 1, str(error)
                self.report.name(f"Put off by the server ({answer})", letter.student.id)
                if in_a_row == MAX_PUT_OFF:
                    return left + len(letters) - done, answer
            if self._alike == MAX_REFUSED_ALIKE:
                raise BlattwerkError(
                    f"Stopped, since the mail server refused {self._alike} letters in a row alike "
                    f"({self._refusals[-1]}). Check the sender under [mail], your quota and these addresses. "
                    f"Letters left: {len(letters) - self.sent}. The next run begins with the untried ones."
                )
            progress("Sending", done, len(letters))
        return left, answer

    def _with_patience(self, letter: Letter) -> None:
        while True:
            try:
                self._try(letter)
            except ServerBusy:
                if not self._pauses:
                    raise
                sleep(self._pauses.pop(0))
            else:
                self._pauses = list(PAUSES)
                return

    def _try(self, letter: Letter) -> None:
        student = letter.student
        recipient = address(student.email, student.name)
        assert recipient is not None  # `plan` lets no other through.
        data = message(letter, self._server.sender, recipient)
        try:
            self._server.send(recipient, data, lambda: self._log.write(letter, "sending"))
        except Unanswered:
            self.report.name(_UNSURE, student.id)
        except LetterRefused as refusal:
            self._log.write(letter, "failed")
            self.report.name("Refused by the server", f"{student.id} ({student.email}: {refusal})")
            is_alike = self._alike and self._refusals[-1].pattern == refusal.pattern
            self._alike = self._alike + 1 if is_alike else 1
            self._refusals.append(refusal)
        except (ServerBusy, BlattwerkError):
            if self._log.state(letter) == "sending":
                self._log.write(letter, "failed")
            raise
        else:
            self._log.write(letter, "sent")
            self.sent, self._alike = self.sent + 1, 0
