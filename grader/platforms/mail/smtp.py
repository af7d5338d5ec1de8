"""The connection to the course's SMTP server, and what each of its answers means for a letter."""

import re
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
from blattwerk.grader.platforms.mail.letters import address, ascii_domain

TIMEOUT_SECONDS = 120
TOKEN = "BLATTWERK_SMTP_TOKEN"


class ServerBusy(Exception):
    """The server did not take the letter, but may do so later."""


class LetterRefused(Exception):
    """The server will not take this letter."""

    def __init__(self, answer: str, *, at_recipient: bool = False) -> None:
        super().__init__(answer)
        # The answer without what differs from letter to letter: addresses, queue ids and times.
        self.pattern = re.sub(r"(?<= )(?![45]\.\d+\.\d+\b)\S*[@\d]\S*", "", answer)
        # The status 5.1.x is about the address, and 5.2.1 is a closed mailbox.
        status = re.match(r"\d+ (5\.\d+\.\d+)", answer)
        self.is_about_address = at_recipient and (not status or status[1].startswith(("5.1.", "5.2.1")))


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

    def __init__(self, settings: MailSettings, password: str, token: str = "") -> None:
        self.sender = sender_of(settings)
        self._settings, self._password, self._token = settings, password, token
        self._smtp: smtplib.SMTP | None = None

    def connect(self) -> smtplib.SMTP:
        """Raises ServerBusy if another try may help, and BlattwerkError if the settings are at fault."""
        settings = self._settings
        name = f"{settings.host}:{settings.port}"
        try:
            return self._smtp or self._open()
        except (OSError, UnicodeError) as error:
            takes_tokens = bool(self._smtp and "XOAUTH2" in _mechanisms(self._smtp))
            self.close()
            if isinstance(error, smtplib.SMTPResponseException) and 400 <= error.smtp_code < 500:
                raise ServerBusy(_said(error.smtp_code, error.smtp_error)) from error
            raise BlattwerkError(
                f"The mail server {name} {_trouble(error, takes_tokens and not self._token)}"
            ) from error

    def _open(self) -> smtplib.SMTP:
        settings, mode, context = self._settings, security(self._settings), ssl.create_default_context()
        host = ascii_domain(settings.host)
        if mode == "implicit":
            smtp: smtplib.SMTP = smtplib.SMTP_SSL(
                host, settings.port, self.sender.domain, timeout=TIMEOUT_SECONDS, context=context
            )
        else:
            smtp = smtplib.SMTP(host, settings.port, self.sender.domain, TIMEOUT_SECONDS)
        self._smtp = smtp
        smtp.ehlo_or_helo_if_needed()
        if mode == "starttls":
            if not smtp.has_extn("starttls"):
                raise smtplib.SMTPException("it offers no TLS, and nothing is sent unencrypted")
            smtp.starttls(context=context)
            smtp.ehlo()
        if settings.user:
            _log_in(smtp, settings.user, self._password, self._token)
        return smtp

    def send(self, recipient: Address, message: bytes, before_data: Callable[[], None]) -> None:
        """Send one message. Until `before_data` is called, it surely has not arrived."""
        smtp = self.connect()
        try:
            self._check(*smtp.mail(self.sender.addr_spec), step="sender")
            self._check(*smtp.rcpt(recipient.addr_spec), step="recipient")
        except OSError as error:
            self.close()
            raise ServerBusy(str(error)) from error
        before_data()
        try:
            self._check(*smtp.data(message))
        except smtplib.SMTPDataError as error:
            self._check(error.smtp_code, error.smtp_error)
            raise LetterRefused(_said(error.smtp_code, error.smtp_error)) from error
        except OSError as error:
            self.close()
            raise Unanswered from error

    def _check(
        self, code: int, text: bytes | str, step: Literal["sender", "recipient", "data"] = "data"
    ) -> None:
        if 200 <= code < 300:
            return
        if code < 500:
            self.close()  # Some servers count messages by connection.
            raise ServerBusy(_said(code, text))
        if step == "sender" or code == 530:  # 530: sign in first
            raise BlattwerkError(f"The mail server takes no mail from {self.sender}: {_said(code, text)}")
        self._reset()
        raise LetterRefused(_said(code, text), at_recipient=step == "recipient")

    def _reset(self) -> None:
        """Keep the connection for the next letter, since many logins get a mailbox throttled."""
        with suppress(OSError):
            if self._smtp and self._smtp.rset()[0] == 250:
                return
        self.close()

    def close(self) -> None:
        if smtp := self._smtp:
            self._smtp = None
            with suppress(OSError):
                smtp.quit()
            smtp.close()


def _mechanisms(smtp: smtplib.SMTP) -> list[str]:
    return smtp.esmtp_features.get("auth", "").upper().split()


def _log_in(smtp: smtplib.SMTP, user: str, password: str, token: str) -> None:
    """Log in. smtplib's own login lacks OAuth, takes only ASCII, and retries a wrong password."""
    offered = _mechanisms(smtp)
    if token:
        # A server that refuses the token sends its reason first, and waits for an empty line.
        lines = ["AUTH XOAUTH2 " + _base64(f"user={user}\1auth=Bearer {token}\1\1"), ""]
    elif "PLAIN" in offered:
        lines = ["AUTH PLAIN " + _base64(f"\0{user}\0{password}")]
    elif "LOGIN" in offered:
        lines = ["AUTH LOGIN", _base64(user), _base64(password)]
    else:
        smtp.login(user, password)
        return
    for line in lines:
        code, text = smtp.docmd(line)
        if code != 334:  # 334 asks for the next line.
            break
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, text)


def _base64(text: str) -> str:
    return b64encode(text.encode()).decode()


def _said(code: int, text: bytes | str) -> str:
    words = (text.decode(errors="replace") if isinstance(text, bytes) else text).split()
    return f"{code} {' '.join(words)}"[:200]


def _trouble(error: Exception, takes_tokens: bool) -> str:
    advice = f" If it takes no passwords, set {TOKEN} to an OAuth access token." if takes_tokens else ""
    if isinstance(error, smtplib.SMTPAuthenticationError):
        said = _said(error.smtp_code, error.smtp_error).rstrip(".")
        return f"refuses the user or the password: {said}.{advice}"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted: {error.verify_message}"
    return f"cannot be used: {str(error).rstrip('.')}. Check [mail] in course.toml.{advice}"
