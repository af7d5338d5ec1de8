"""The site as an LTI tool: its key, its registration, and its connection to the platform."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import requests
from jwcrypto.jwk import JWK
from pylti1p3.exception import LtiServiceException
from pylti1p3.registration import Registration
from pylti1p3.tool_config.dict import ToolConfDict
from requests.exceptions import SSLError

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Lti
from blattwerk.portal.links import is_unprotected
from blattwerk.portal.site_lock import changing

TIMEOUT_SECONDS = 15
MAX_REASON = 300  # characters


class Connection(requests.Session):
    """A session with a time limit. The LTI library sets none, and would wait for ever."""

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        options["timeout"] = TIMEOUT_SECONDS
        return super().request(*arguments, **options)


def is_temporary(error: Exception) -> bool:
    """Whether the same request may succeed a little later."""
    if not isinstance(error, LtiServiceException):
        return isinstance(error, requests.ConnectionError | requests.Timeout) and not isinstance(
            error, SSLError
        )
    # Moodle answers 409 to a second score within one second, and Canvas 403 to too many requests.
    status = error.response.status_code
    return status in (409, 429, 500, 502, 503, 504) or (status == 403 and "Rate Limit" in error.response.text)


def reason(response: requests.Response) -> str:
    """A refusal's status with the platform's words, from its body or else its status line."""
    try:
        words = _message(response.json())
    except ValueError:
        words = "" if response.text.lstrip().startswith("<") else response.text
    # Moodle appends the score that was sent, which would keep equal refusals apart.
    words = (words or response.reason or "").partition("{")[0]
    return " ".join([str(response.status_code), *words.split()])[:MAX_REASON]


def _message(body: object) -> str:
    if isinstance(body, dict):
        body = [body.get(key) for key in ("errors", "message", "reason", "error_description", "error")]
    if isinstance(body, list):
        return next(filter(None, map(_message, body)), "")
    return body if isinstance(body, str) else ""


def registered(course: Course) -> Lti:
    lti = course.settings.lti
    if lti is None:
        raise BlattwerkError("course.toml has no [lti] table. docs/site.md says how to register the site.")
    for url in (lti.auth_url, lti.token_url, lti.keys_url):
        if is_unprotected(url):
            raise BlattwerkError(f"course.toml: under [lti], '{url}' must begin with https://.")
    return lti


def configuration(course: Course) -> ToolConfDict:
    """The registration in the library's terms. It knows one issuer, one client and one deployment."""
    lti, (private, public) = registered(course), _keys(course.root)
    client: Any = {
        "client_id": str(lti.client_id),
        "deployment_ids": [str(lti.deployment_id)],
        "auth_login_url": lti.auth_url,
        "auth_token_url": lti.token_url,
        "key_set_url": lti.keys_url,
    }
    tool = ToolConfDict({lti.issuer: [client]})
    tool.set_private_key(lti.issuer, private, str(lti.client_id))
    tool.set_public_key(lti.issuer, public, str(lti.client_id))
    return tool


def key_set(root: Path) -> dict[str, Any]:
    """The public key, by which the platform checks the requests that post grades."""
    return {"keys": [Registration.get_jwk(_keys(root)[1])]}


def _keys(root: Path) -> tuple[str, str]:
    path = paths.lti_key_file(root)
    if not path.exists():
        with changing(root):
            if not path.exists():
                key = JWK.generate(kty="RSA", size=2048)
                write_file(path, key.export_to_pem(private_key=True, password=None), durable=True)
    private = path.read_text(encoding="ascii")
    return private, _public(private)


@lru_cache(maxsize=1)
def _public(private: str) -> str:
    return str(JWK.from_pem(private.encode()).export_to_pem().decode())
