"""`blattwerk mail` against a real SMTP server on loopback."""

import email
import email.policy
import socket
import ssl
import subprocess
import sys
from base64 import b64decode
from contextlib import chdir

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from click.testing import CliRunner
from school import LECTURE, had_feedback, tree

from blattwerk.commands.app import app
from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.settings import MailSettings
from blattwerk.grader.platforms.mail.letters import address
from blattwerk.grader.platforms.mail.smtp import security

pytestmark = [
    pytest.mark.filterwarnings("ignore:Session.login_data is deprecated"),
    pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS"),
]
PASSWORD = "größtes Geheimnis"
ROSTER = "id,name,email\n" + "".join(f"s{n},Invented s{n},s{n}@example.org\n" for n in range(1, 5))


class Inbox:
    """`on_recipient` and `on_data` may return the server's answer in place of accepting."""

    def __init__(self):
        self.messages, self.logins = [], 0
        self.on_recipient = self.on_data = self.after_data = lambda *_: None

    async def handle_RCPT(self, server, session, envelope, recipient, options):
        envelope.rcpt_tos.append(recipient)
        return self.on_recipient(recipient) or "250 OK"

    async def auth_XOAUTH2(self, server, arguments):
        is_right = b64decode(arguments[1]) == b"user=ta\1auth=Bearer token\1\1"
        if not is_right:
            await server.challenge_auth(b'{"status":"401"}')
        return AuthResult(success=is_right, handled=False)

    async def handle_DATA(self, server, session, envelope):
        if answer := self.on_data(*envelope.rcpt_tos):
            return answer
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.messages.append((*envelope.rcpt_tos, message))
        self.after_data(server)
        return "250 OK"

    @property
    def students(self):
        return [recipient.partition("@")[0] for recipient, _ in self.messages]


@pytest.fixture
def server(school, monkeypatch, tmp_path_factory):
    """Starts a server, and makes it the course's. With `tls`, it also wants the password."""
    monkeypatch.setattr("blattwerk.grader.platforms.mail.sender.PAUSES", (0.01, 0.01))
    school.write("roster.csv", ROSTER)
    started = []

    def start(tls=None, settings="", trusted=True, without=()):
        options, authority = {"auth_exclude_mechanism": without}, trustme.CA()
        if tls:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            options |= {"ssl_context" if tls == "implicit" else "tls_context": context}
            options |= {"auth_required": True, "auth_require_tls": tls == "starttls", "authenticator": check}
            settings += f'tls = "{tls}"\nuser = "ta"\n'
        if tls and trusted:
            authority.cert_pem.write_to_path(path := tmp_path_factory.mktemp("authority") / "ca.pem")
            monkeypatch.setenv("SSL_CERT_FILE", str(path))
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        started.append(
            controller := Controller(Inbox(), "127.0.0.1", port, server_hostname="test", **options)
        )
        controller.start()
        mail = f'[mail]\nhost = "127.0.0.1"\nport = {port}\nsender = "Übung <ml@example.org>"\n{settings}'
        school.write("course.toml", f'title = "Kurs"\nsecret = "for tests"\n{mail}')
        return controller.handler

    def check(server, _session, _envelope, _mechanism, data):
        server.event_handler.logins += 1
        return AuthResult(success=data.password.decode() in (PASSWORD, "plain"), handled=False)

    yield start
    for controller in started:
        controller.stop()


def attachments(message):
    return {part.get_filename(): part.get_payload(decode=True) for part in message.iter_attachments()}


@pytest.mark.slow
@pytest.mark.parametrize(("tls", "password"), [(None, ""), ("starttls", PASSWORD), ("implicit", "plain")])
def test_each_student_gets_their_own_sheet_once(school, server, run, monkeypatch, tls, password):
    inbox = server(tls)
    school.write("roster.csv", ROSTER.replace("Invented s", "Invented Jörg "))
    monkeypatch.setenv("BLATTWERK_SMTP_PASSWORD", password)
    assert "Sent: 4 of 4." in run("mail", "b", "--yes")
    assert "Sent before, and not again: 4" in run("mail", "b", "--yes")
    assert inbox.students == ["s1", "s2", "s3", "s4"]
    for id, (recipient, message) in zip(inbox.students, inbox.messages, strict=True):
        assert attachments(message) == tree(school.root / "release/b" / id)
        assert message["To"] == f"Invented Jörg {id[1]} <{recipient}>"
        assert f"Guten Tag Invented Jörg {id[1]}," in message.get_body().get_content()
    assert not any(PASSWORD.encode() in data for data in tree(school.root).values())


def test_a_letter_has_the_sheets_title_in_the_students_language(school, server, run):
    inbox = server()
    school.write("roster.csv", "id,email,language\ns1,s1@example.org,de\ns2,s2@example.org,en\n")
    school.write("sheets/b.toml", f'title = {{ de = "Blatt", en = "Sheet" }}\n{LECTURE}')
    run("mail", "b", "--yes")
    assert [message["Subject"] for _, message in inbox.messages] == ["Kurs: Blatt", "Kurs: Sheet"]


@pytest.mark.parametrize(("answer", "count"), [("", 0), ("n\n", 0), ("y\n", 4)])
def test_it_shows_the_letters_and_sends_only_after_a_yes(school, server, answer, count):
    inbox = server()
    with chdir(school.root):
        shown = CliRunner().invoke(app, ["mail", "b"], input=answer).output.partition("Send them?")[0]
    assert all(words in shown for words in ("Subject: Kurs: Blatt", "s4  s4@example.org  b.ipynb"))
    assert len(inbox.messages) == count


@pytest.mark.parametrize(
    ("options", "password", "cause"),
    [
        ({"settings": 'tls = "starttls"\n'}, "plain", "offers no TLS"),
        ({"tls": "starttls", "trusted": False}, "plain", "certificate that is not trusted"),
        ({"tls": "starttls"}, "wrong", "refuses the user or the password"),
        ({"settings": 'password = "x"\n'}, "plain", "keeps no password"),
    ],
)
def test_nothing_is_sent_over_a_doubtful_connection(server, run, monkeypatch, options, password, cause):
    inbox = server(**options)
    monkeypatch.setenv("BLATTWERK_SMTP_PASSWORD", password)
    with pytest.raises(BlattwerkError, match=cause):
        run("mail", "b", "--yes")
    assert inbox.messages == []


@pytest.mark.parametrize(
    ("host", "port", "wanted"),
    [
        *((host, 25, "none") for host in ("localhost", "127.0.0.1", "::1")),
        *((host, 25, "starttls") for host in ("smtp.example.org", "localhost.example.org", "192.0.2.1")),
        ("smtp.example.org", 465, "implicit"),
    ],
)
def test_only_this_computer_is_spoken_to_without_tls(host, port, wanted):
    assert security(MailSettings(host=host, port=port, sender="ml@example.org")) == wanted


@pytest.mark.parametrize(
    "text", ["a@x.org, b@x.org", "a@x.org\nBcc: b@x.org", "a", "a@", "@x.org", "a b@x.org"]
)
def test_only_one_plain_address_is_an_address(text):
    assert address(text) is None


def test_refused_and_unusable_addresses_are_named_and_sent_to_once_mended(school, server, run):
    inbox = server()
    inbox.on_recipient = lambda recipient: "550 No such user" if recipient.startswith("typo") else None
    school.write("roster.csv", ROSTER.replace("s1@", "typo@").replace("s2@example.org", ""))
    output = run("mail", "b", "--yes")
    assert "Refused by the server: s1 (typo@example.org: 550 No such user)" in output
    assert "No email address in the roster: s2" in output
    school.write("roster.csv", ROSTER.replace("s1@", "s2@"))
    assert "several students have this address" in run("mail", "b", "--yes")
    school.write("roster.csv", ROSTER)
    run("mail", "b", "--yes")
    assert inbox.students == ["s3", "s4", "s2", "s1"]


@pytest.mark.slow
@pytest.mark.parametrize("hook", ["on_recipient", "on_data"])
def test_it_stops_after_three_refusals_that_are_alike_and_logs_in_once(server, run, monkeypatch, hook):
    inbox, tried = server("starttls"), []
    monkeypatch.setenv("BLATTWERK_SMTP_PASSWORD", "plain")
    setattr(inbox, hook, lambda to: tried.append(to) or f"550 5.4.5 <{to}>: Quota spent [id{len(tried)}]")
    with pytest.raises(
        BlattwerkError, match=r"3 letters in a row alike \(550 5.4.5 .* Quota spent.* left: 4"
    ):
        run("mail", "b", "--yes")
    assert (len(tried), inbox.logins) == (3, 1)
    setattr(inbox, hook, lambda _: None)
    run("mail", "b", "--yes")
    assert inbox.students == ["s4", "s1", "s2", "s3"]


def test_a_quota_that_runs_out_at_the_last_letter_is_an_error(server, run):
    inbox = server()
    inbox.on_recipient = lambda _: "550 5.4.5 Quota spent" if len(inbox.messages) == 3 else None
    with pytest.raises(BlattwerkError, match="Quota spent"):
        run("mail", "b", "--yes")


def test_a_password_with_umlauts_works_where_only_login_is_offered(server, run, monkeypatch):
    server("starttls", without=["PLAIN"])
    monkeypatch.setenv("BLATTWERK_SMTP_PASSWORD", PASSWORD)
    assert "Sent: 4 of 4." in run("mail", "b", "--yes")


def test_a_server_that_takes_no_password_takes_a_token(server, run, monkeypatch):
    server("starttls", without=["PLAIN", "LOGIN"])
    monkeypatch.setenv("BLATTWERK_SMTP_PASSWORD", "plain")
    with pytest.raises(BlattwerkError, match="set BLATTWERK_SMTP_TOKEN"):
        run("mail", "b", "--yes")
    monkeypatch.setenv("BLATTWERK_SMTP_TOKEN", "expired")
    with pytest.raises(BlattwerkError, match="refuses the user"):
        run("mail", "b", "--yes")
    monkeypatch.setenv("BLATTWERK_SMTP_TOKEN", "token")
    assert "Sent: 4 of 4." in run("mail", "b", "--yes")


@pytest.mark.parametrize("domain", ["uni-gießen.example", "Uni-Gießen.example", "tu-münchen.example"])
def test_a_domain_keeps_its_letters(domain):
    label = address(f"a@{domain}").domain.removeprefix("xn--").removesuffix(".example")
    assert label.encode().decode("punycode") + ".example" == domain.lower()


@pytest.mark.slow
@pytest.mark.parametrize("hook", ["on_recipient", "on_data"])
@pytest.mark.parametrize("code", [421, 451])
def test_it_goes_on_after_a_rate_limit(server, run, hook, code):
    inbox = server()
    setattr(inbox, hook, lambda _: f"{code} Slow down" if inbox.messages else None)
    with pytest.raises(BlattwerkError, match=r"Slow down\)\. Letters left: 3"):
        run("mail", "b", "--yes")
    answers = iter([f"{code} Slow down", None] * 3)
    setattr(inbox, hook, lambda _: next(answers))
    assert "Sent: 3 of 3." in run("mail", "b", "--yes")
    assert inbox.students == ["s1", "s2", "s3", "s4"]


def test_a_letter_whose_answer_was_lost_is_sent_again_only_by_name(server, run):
    inbox = server()
    inbox.after_data = lambda smtp: smtp.transport.abort() if len(inbox.messages) == 2 else None
    for _ in range(2):
        assert "--again ID): s2" in run("mail", "b", "--yes")
    run("mail", "b", "--yes", "--again", "s2")
    assert inbox.students == ["s1", "s2", "s3", "s4", "s2"]


@pytest.mark.slow
def test_a_killed_run_is_finished_by_the_next(school, server, run):
    inbox = server()
    inbox.after_data = lambda _: process.kill() if len(inbox.messages) == 2 else None
    command = [sys.executable, "-m", "blattwerk", "mail", "b", "--yes"]
    with subprocess.Popen(command, cwd=school.root, stdout=subprocess.DEVNULL) as process:
        assert process.wait() != 0
    with (school.root / "sent/mail.jsonl").open("ab") as log:
        log.write(b'{"time":"20')
    run("mail", "b", "--yes")
    run("mail", "b", "--yes")
    assert inbox.students == ["s1", "s2", "s3", "s4"]


def test_feedback_goes_after_the_deadline_and_again_when_a_mark_has_changed(graded, server, run):
    inbox = server()
    graded.set(f"due = 2001-01-15\n[extensions]\ns2 = 2999-01-20\n{LECTURE}")
    run("mail", "b", "--feedback")
    assert had_feedback(graded) == []
    assert "May still hand in" in run("mail", "b", "--feedback", "--yes")
    assert inbox.students == had_feedback(graded) == ["s1"]
    page = graded.root / "results/b/feedback/s1.html"
    assert attachments(inbox.messages[0][1]) == {"b-feedback.html": page.read_bytes()}
    run("mail", "b", "--feedback", "--yes", "--early")
    graded.write("overrides/b.csv", "student,variable,points\ns1,q1_variance,1\n")
    assert "changed since they were sent: 1" in run("mail", "b", "--feedback", "--yes", "--early")
    assert inbox.students == ["s1", "s2", "s1"]
