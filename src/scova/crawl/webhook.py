"""Who is told that a source has started or stopped failing?

What a webhook has been told is stored, so a message that did not arrive is sent again by the next crawl.
"""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import aiohttp
from yarl import URL

from scova.errors import SourceError
from scova.sources.authorities import tls_context
from scova.sources.settings.source import Source
from scova.sources.settings.values import reveal
from scova.sources.web.http.client import BACK_OFF_SECONDS, USER_AGENT
from scova.sources.web.http.network import proxy_for
from scova.store.lists.files import editing
from scova.store.manifest import SourceEntry
from scova.store.writer import REPORTED_NAME

if TYPE_CHECKING:
    from scova.crawl.publishing import Run

_TIMEOUT_SECONDS = 10
_MAX_TEXT_CHARS = 1500
# Chat programs read these as markup or as a call to everybody, and an error may quote a crawled page.
_INERT_IN_CHAT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u200b"})


async def report_changes(run: "Run", keys: Iterable[str]) -> None:
    """Tell the webhooks of these sources of the run. One that cannot be told gives its source a warning."""
    problems: dict[str | None, str] = {}  # by webhook, so that one that is down is waited for only once
    for key in keys:
        source, entry = run.sources[key], run.writer.entries.get(key, run.entries[key])
        if problem := problems.get(source.webhook) or await _post(source, _message(source, entry)):
            problems[source.webhook] = problem
            note = f"the webhook was not told of this crawl, since {problem}; the next crawl tries again"
            run.entries[key] = replace(entry, status=entry.status | {"notes": [*entry.status["notes"], note]})
            if key in run.writer.entries:
                run.writer.publish([run.entries[key]])
        else:
            with editing(run.writer.index, REPORTED_NAME, str) as failing:
                failing[:] = sorted({*failing, key} if entry.status["error"] else {*failing} - {key})


def _message(source: Source, entry: SourceEntry) -> dict[str, object]:
    error, since, called = entry.status["error"], entry.status["failing_since"], source.name or source.location
    text = f"Scova: {called} is failing: {error}" if error else f"Scova: {called} works again"
    return {
        "event": "source.failing" if error else "source.recovered",
        "source": source.location,
        "name": source.name,
        "error": error,
        "failing_since": datetime.fromtimestamp(since, UTC).isoformat(timespec="seconds") if since else None,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "text": text[:_MAX_TEXT_CHARS].translate(_INERT_IN_CHAT),
    }


async def _post(source: Source, message: dict[str, object]) -> str | None:
    """Gives what went wrong, in words that do not repeat the URL, which is a secret."""
    try:
        url = URL(reveal(source.webhook or ""))
        proxy, tls = proxy_for(url, None), tls_context(source.ca_file)
    except SourceError as error:
        return str(error).partition(";")[0]
    except ValueError:
        return "its URL is not valid"
    timeout = aiohttp.ClientTimeout(total=_TIMEOUT_SECONDS)
    async with aiohttp.ClientSession(headers={"User-Agent": USER_AGENT}, timeout=timeout, proxy=proxy) as session:
        for seconds in (0, *BACK_OFF_SECONDS[:2]):
            await asyncio.sleep(seconds)
            try:
                async with session.post(url, json=message, allow_redirects=False, ssl=tls) as answer:
                    if 200 <= answer.status < 300:
                        return None
                    problem = f"it answered HTTP {answer.status}"
                    if answer.status < 500 and answer.status != 429:
                        break
            except TimeoutError:
                return f"it did not answer in {_TIMEOUT_SECONDS} seconds"
            except aiohttp.ClientConnectorCertificateError:
                return "its certificate is not trusted"
            except (aiohttp.InvalidURL, aiohttp.NonHttpUrlClientError, ValueError):
                return "its URL is not valid"
            except (aiohttp.ClientError, OSError):
                problem = "it cannot be reached"
    return problem
