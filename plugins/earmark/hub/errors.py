"""Waits out the Hugging Face Hub's rate limits, and turns its errors into messages that name the fix."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from huggingface_hub import HfApi, constants, errors

from earmark.errors import EarmarkError, UnreachableError
from earmark.hub.folders import RepositoryType

T = TypeVar("T")

PATIENCE_SECONDS = 60
"""After a timeout, requests fail at once for this long, so that a run waits for only one timeout."""

MAX_WAITS = 5
MAX_WAIT_SECONDS = 330
"""The Hub counts requests in windows of five minutes."""
FIRST_WAIT_SECONDS = 10
"""The wait after a 429 that does not state one. It doubles with each try."""
WAITING = (
    "The Hugging Face Hub has limited our requests. Waiting %s s. With HF_TOKEN set, the limit is higher."
)

_log = logging.getLogger(__name__)
_silent_since: dict[str, float] = {}
_limited_since: dict[str, float] = {}


class _ClientWaits(logging.Handler):
    """Logs our warning when huggingface_hub waits out a rate limit itself, as it does from version 1.2."""

    def emit(self, record: logging.LogRecord) -> None:
        if wait := re.match(r"Rate limited\. Waiting (\d+)", record.getMessage()):
            _log.warning(WAITING, wait[1])


logging.getLogger("huggingface_hub").addHandler(_ClientWaits())


def current_commit(kind: RepositoryType, name: str, revision: str | None) -> str:
    """Ask the Hub what `revision` stands for. Unlike a download, this retries only after a rate limit."""
    if time.monotonic() - _silent_since.get(constants.ENDPOINT, float("-inf")) < PATIENCE_SECONDS:
        raise _unreachable()
    return patiently(kind, name, revision, lambda: ask_commit(kind, name, revision))


def ask_commit(kind: RepositoryType, name: str, revision: str | None) -> str:
    """Ask for the commit of `revision` in one request, without retrying or explaining errors."""
    if constants.HF_HUB_OFFLINE:  # Before version 1, the client reads this only for a new session.
        raise errors.OfflineModeIsEnabled
    timeout = constants.HF_HUB_ETAG_TIMEOUT
    return str(HfApi().repo_info(name, repo_type=kind, revision=revision, timeout=timeout).sha)


def patiently(kind: RepositoryType, name: str, revision: str | None, call: Callable[[], T]) -> T:
    """Run `call`, and retry it after each rate limit. Its errors are replaced as in `explained`."""
    waits = 0
    with explained(kind, name, revision):
        while True:
            try:
                return call()
            except EarmarkError:
                raise
            except Exception as error:
                if (headers := _rate_limit(error)) is None:
                    raise
                seconds = _asked_seconds(headers) or FIRST_WAIT_SECONDS * 2**waits
                since = time.monotonic() - _limited_since.get(constants.ENDPOINT, float("-inf"))
                if waits == MAX_WAITS or seconds > MAX_WAIT_SECONDS or since < PATIENCE_SECONDS:
                    _limited_since[constants.ENDPOINT] = time.monotonic()
                    raise UnreachableError(
                        f"The Hugging Face Hub at {_address()} goes on limiting our requests (HTTP 429). "
                        "Set HF_TOKEN for a higher limit, or try again later. What was fetched is kept."
                    ) from None
            _log.warning(WAITING, seconds)
            time.sleep(seconds)
            waits += 1


def _rate_limit(error: BaseException | None) -> Mapping[str, str] | None:
    """Return the headers of the HTTP 429 that caused an error, if one did."""
    while error is not None:
        response = getattr(error, "response", None)
        if response is not None and getattr(response, "status_code", None) == 429:
            headers: Mapping[str, str] = response.headers
            return headers
        error = error.__cause__ or error.__context__
    return None


def _asked_seconds(headers: Mapping[str, str]) -> int | None:
    """Read the wait from `RateLimit: "api";r=0;t=55` or `Retry-After: 55`. Both are rounded, so add 1 s."""
    spent = re.search(r"\br\s*=\s*0\s*;\s*t\s*=\s*(\d+)", headers.get("RateLimit", ""))
    asked = spent or re.fullmatch(r"(\d+)", headers.get("Retry-After", ""))
    return int(asked[1]) + 1 if asked else None


@contextmanager
def explained(kind: RepositoryType, name: str, revision: str | None) -> Iterator[None]:
    """Replace the Hub's errors, however deeply a library has wrapped them. Others pass through."""
    try:
        yield
    except EarmarkError:
        raise
    except Exception as error:
        cause: BaseException | None = error
        while cause is not None:
            if explanation := _explain(cause, f"{kind} {name}", revision):
                raise explanation from None  # pytest would spend seconds laying out the client's frames.
            cause = cause.__cause__
        raise


def _explain(error: BaseException, subject: str, revision: str | None) -> EarmarkError | None:
    login = "run `hf auth login` or set HF_TOKEN"
    # By name, because huggingface_hub has moved from requests to httpx to httpx2.
    kinds = {kind.__name__ for kind in type(error).__mro__}
    match error:
        case errors.OfflineModeIsEnabled():
            return UnreachableError(
                "HF_HUB_OFFLINE is set, and the cache lacks what this run needs. Run it once without."
            )
        # `datasets` drops the cause of its error, so its message is matched too.
        case _ if "GatedRepoError" in kinds or "is a gated dataset" in str(error):
            return UnreachableError(f"The {subject} is gated. Ask for access on its Hub page, then {login}.")
        case errors.RepositoryNotFoundError():
            return UnreachableError(
                f"The Hub has no {subject}. Check the name or, if it is private, {login}."
            )
        case errors.RevisionNotFoundError():
            return UnreachableError(f"The {subject} has no revision {revision!r}. Check `revision:`.")
        case errors.HFValidationError():
            return EarmarkError(f"The Hub cannot have a {subject}: its names look like `owner/name`.")
        case errors.EntryNotFoundError():
            return None
        case errors.HfHubHTTPError() if error.response is not None:
            return UnreachableError(
                f"The Hugging Face Hub at {_address()} answered with HTTP {error.response.status_code}. "
                "Check HF_ENDPOINT, HF_TOKEN and any proxy, or try again later."
            )
        case _ if kinds & {"TransportError", "ConnectionError", "Timeout"}:
            if any("Timeout" in kind for kind in kinds):
                _silent_since[constants.ENDPOINT] = time.monotonic()
            return _unreachable()
    return None


def _unreachable() -> UnreachableError:
    return UnreachableError(
        f"Cannot reach the Hugging Face Hub at {_address()}. Check the network, or name a mirror in "
        "HF_ENDPOINT. What was fetched once works offline, and so does the quick suite."
    )


def _address() -> str:
    return constants.ENDPOINT.rpartition("//")[2].rpartition("@")[2]  # Without any password.
