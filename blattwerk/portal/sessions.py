"""Signing in and out. A cookie names the person and one session, and site/signed-out.txt those that ended."""

import secrets

from flask import Response, request

from blattwerk.files import paths
from blattwerk.files.storage import append_lines, versions
from blattwerk.portal.links import Person, Role
from blattwerk.portal.site import LANGUAGE_COOKIE, Site, enrolment, language_of

_YEAR = 365 * 24 * 3600


def signed_in(site: Site, role: Role) -> Person | None:
    key, session, signature = _cookie_parts(role)
    who = enrolment().by_session.get(key)
    if who is None or who.role != role or session in _ended(site):
        return None
    is_signed = secrets.compare_digest(signature.encode(errors="replace"), _signature(who, session).encode())
    return who if is_signed else None


def sign_in(response: Response, who: Person) -> None:
    """Set the session cookie. It is not the link's token, and ends with the browser or with the link."""
    session = secrets.token_hex(12)
    value = f"{enrolment().links.signature('session', who)}.{session}.{_signature(who, session)}"
    for name, content, age in ((_cookie(who.role), value, None), (LANGUAGE_COOKIE, language_of(who), _YEAR)):
        response.set_cookie(
            name, content, age, path=_path(), secure=request.is_secure, httponly=True, samesite="Lax"
        )


def sign_out(site: Site, response: Response, role: Role) -> None:
    """End this session, also for every copy of its cookie. The person's other devices stay signed in."""
    append_lines(paths.signed_out_file(site.root), [session_id(role).encode()])
    response.delete_cookie(_cookie(role), path=_path(), secure=request.is_secure)


def session_id(role: Role) -> str:
    return _cookie_parts(role)[1]


def _ended(site: Site) -> frozenset[str]:
    path = paths.signed_out_file(site.root)

    def read() -> frozenset[str]:
        return frozenset(path.read_text(encoding="latin-1").split() if path.exists() else ())

    return site.records.kept("signed out", versions(path), read)


def _signature(who: Person, session: str) -> str:
    return enrolment().links.signature(f"session {session}", who)


def _cookie_parts(role: Role) -> list[str]:
    return [*request.cookies.get(_cookie(role), "").split("."), "", ""][:3]


def _cookie(role: Role) -> str:
    """The cookie's name. It differs by course, since a browser shares cookies between ports."""
    return f"blattwerk-{role}-{enrolment().links.derive('cookie')[:8]}"


def _path() -> str:
    return f"{request.script_root}/"
