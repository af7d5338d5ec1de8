"""The two steps of a launch: the redirect to the platform, and the check of what it posts back."""

from collections import OrderedDict
from threading import BoundedSemaphore, Lock
from time import monotonic
from typing import Any

from flask import Response
from pylti1p3.contrib import flask as library
from pylti1p3.exception import LtiException, OIDCException, ToolConfException
from pylti1p3.launch_data_storage.base import LaunchDataStorage

from blattwerk.background import admitted
from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.portal.lti.accounts import CLAIM, Claims
from blattwerk.portal.lti.tool import Connection, configuration

NONCE_SECONDS = 300
MAX_NONCES = 20_000
FETCHES_AT_ONCE = 24  # of the platform's keys; a slow platform must not hold all the server's threads
_fetches = BoundedSemaphore(FETCHES_AT_ONCE)

_flask: Any = library  # It has no type hints.
# The library reads a token's fields before it checks their shape.
_REFUSALS = (LtiException, OIDCException, ToolConfException, AttributeError, LookupError, TypeError)


class LaunchRefused(BlattwerkError):
    """A login or launch that is not the registered platform's."""


class Nonces(LaunchDataStorage[Any]):
    """Keeps the library's nonces and nothing else. Each passes once, so no launch can be replayed."""

    def __init__(self) -> None:
        self._issued: OrderedDict[str, float] = OrderedDict()
        self._lock = Lock()

    def get_session_cookie_name(self) -> None:
        return None

    def can_set_keys_expiration(self) -> bool:
        return False

    def get_value(self, key: str) -> None:
        return None

    def set_value(self, key: str, value: Any, exp: int | None = None) -> None:
        with self._lock:
            if value is True:
                self._issued[key] = monotonic()
            if len(self._issued) > MAX_NONCES:
                self._issued.popitem(last=False)

    def check_value(self, key: str) -> bool:
        with self._lock:
            issued = self._issued.pop(key, None)
        return issued is not None and monotonic() - issued < NONCE_SECONDS


def log_in(course: Course, nonces: Nonces, launch_url: str) -> Response:
    """Send the browser to the platform with a new state and nonce. Raises LaunchRefused."""
    login = _flask.FlaskOIDCLogin(_flask.FlaskRequest(), configuration(course), launch_data_storage=nonces)
    try:
        response: Response = login.redirect(launch_url)
    except _REFUSALS as error:
        raise LaunchRefused(f"An LTI login was refused: {str(error)[:200]!r}") from error
    return response


def launched(course: Course, nonces: Nonces) -> Claims:
    """The posted token's claims, if its state, nonce, signature, times, client and deployment are right."""
    with admitted(_fetches), Connection() as connection:
        launch = _flask.FlaskMessageLaunch(
            _flask.FlaskRequest(),
            configuration(course),
            launch_data_storage=nonces,
            requests_session=connection,
        )
        # The library checks the audience itself. The nonce bounds a token's age, whichever clock is ahead.
        launch.set_jwt_verify_options({"verify_aud": False, "verify_iat": False, "require": ["exp"]})
        try:
            claims: Claims = launch.validate().get_launch_data()
        except _REFUSALS as error:
            raise LaunchRefused(f"An LTI launch was refused: {str(error)[:200]!r}") from error
    if claims[f"{CLAIM}message_type"] != "LtiResourceLinkRequest":
        raise LaunchRefused("An LTI launch was refused: the site only opens from a resource link.")
    return claims
