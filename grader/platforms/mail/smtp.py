"""The connection to the course's SMTP server, and what each of its answers means for a letter."""

import smtplib
import ssl
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from email.headerregistry import Address
from email.utils import parseaddr
from ipaddress import ip_address
from typing import Literal

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.settings import MailSettings
from blattwerk.grader.platforms.mail.letters import address

TIMEOUT_SECONDS = 120


class ServerBusy(Exception):
    """The server did not take the letter, but may do so later."""


class Refused(Exception):
    """The server will not take this letter."""


class Unanswered(Exception):
    """The connection broke while the letter was on its way, so it may have arrived."""


def security(settings: MailSettings) -> Literal["starttls", "implicit", "none"]:
    """How to encrypt. Only a server on this very computer is used without TLS."""
    if settings.tls:
        return settings.tls
    if settings.port == 465:
        return "implicit"
    with suppress(ValueError):
        if settings.host.casefold() == "localhost" or ip_address(settings.host).is_loopback:
            return "none"
    return "starttls"


def sender_of(settings: MailSettings) -> Address:
    name, plain = parseaddr(settings.sender)
    if sender := address(plain, name):
        return sender
    raise BlattwerkError(f"course.toml: the sender '{settings.sender}' is no address like ml@example.org.")


class Server:
    """Connects when it is first needed, and again after the server has hung up."""

    def __init__(self, settings: MailSettings, password: str) -> None:
        self.sender = sender_of(settings)
        self._settings, self._password = settings, password
        self._smtp: smtplib.SMTP | None = None

    def connect(self) -> smtplib.SMTP:
        """Raises Busy where another try may help, and BlattwerkError where the settings are at fault."""
        settings = self._settings
        name = f"{settings.host}:{settings.port}"
        try:
            return self._smtp or self._open()
        except OSError as error:
            self.close()
            if isinstance(error, smtplib.SMTPResponseException) and 400 <= error.smtp_code < 500:
                raise ServerBusy(_said(error.smtp_code, error.smtp_error)) from error
            raise BlattwerkError(f"The mail server {name} {_trouble(error)}") from error

    def _open(self) -> smtplib.SMTP:
        settings, mode, context = self._settings, security(self._settings), ssl.create_default_context()
        if mode == "implicit":
            smtp: smtplib.SMTP = smtplib.SMTP_SSL(
                settings.host, settings.port, self.sender.domain, timeout=TIMEOUT_SECONDS, context=context
            )
        else:
            smtp = smtplib.SMTP(settings.host, settings.port, self.sender.domain, TIMEOUT_SECONDS)
        self._smtp = smtp
        smtp.ehlo_or_helo_if_needed()
        if mode == "starttls":
            if not smtp.has_extn("starttls"):
                raise smtplib.SMTPException("it offers no TLS, and nothing is sent unencrypted")
            smtp.starttls(context=context)
            smtp.ehlo()
        if settings.user:
            _log_in(smtp, settings.user, self._password)
        return smtp

    def send(self, recipient: Address, message: bytes, before_data: Callable[[], None]) -> None:
        """Send one message. Until `before_data` is called, it surely has not arrived."""
        smtp = self.connect()
        try:
            self._check(*smtp.mail(self.sender.addr_spec), is_about_sender=True)
            self._check(*smtp.rcpt(recipient.addr_spec))
        except OSError as error:
            self.close()
            raise ServerBusy(str(error)) from error
        before_data()
        try:
            self._check(*smtp.data(message))
        except smtplib.SMTPDataError as error:
            self._check(error.smtp_code, error.smtp_error)
            raise Refused(_said(error.smtp_code, error.smtp_error)) from error
        except OSError as error:
            self.close()
            raise Unanswered from error

    def _check(self, code: int, text: bytes | str, *, is_about_sender: bool = False) -> None:
        if 200 <= code < 300:
            return
        self.close()  # Some servers count messages or errors by connection.
        if code < 500:
            raise ServerBusy(_said(code, text))
        if is_about_sender or code == 530:  # 530: sign in first
            raise BlattwerkError(f"The mail server takes no mail from {self.sender}: {_said(code, text)}")
        raise Refused(_said(code, text))

    def close(self) -> None:
        if smtp := self._smtp:
            self._smtp = None
            with suppress(OSError):
                smtp.quit()
            smtp.close()


def _log_in(smtp: smtplib.SMTP, user: str, password: str) -> None:
    if (user + password).isascii():
        smtp.login(user, password)
        return
    # smtplib's own login takes only ASCII.
    code, text = smtp.docmd("AUTH", "PLAIN " + b64encode(f"\0{user}\0{password}".encode()).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, text)


def _said(code: int, text: bytes | str) -> str:
    words = (text.decode(errors="replace") if isinstance(text, bytes) else text).split()
    return f"{code} {' '.join(words)}"[:200]


def _trouble(error: OSError) -> str:
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return f"refuses the user or the password: {_said(error.smtp_code, error.smtp_error)}"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted: {error.verify_message}"
    return f"cannot be used: {str(error).rstrip('.')}. Check [mail] in course.toml."
