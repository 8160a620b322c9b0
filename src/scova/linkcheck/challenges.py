"""Is this answer a firewall's test for robots, which says nothing of the page behind it?"""

from collections.abc import Mapping

from scova.sources.outcomes import Reason, Response, Skipped
from scova.sources.web.http.client import WantsBody, any_body
from scova.sources.web.http.fetcher import Fetcher

# Sent only with a challenge, whose status may even be 202: by Cloudflare, AWS WAF, Vercel and SiteGround.
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha")
# These only show that DataDome, Imperva, Sucuri or Kasada stands in front of the site, so they count with a refusal.
_FIREWALL_HEADERS = ("x-datadome", "x-dd-b", "x-iinfo", "x-sucuri-block", "x-kpsdk-ct")
_FIREWALL_SERVERS = ("akamaighost", "ddos-guard")


def is_challenge(answer: Response) -> bool:
    headers = answer.headers
    if answer.status == 200:
        return False
    if any(name in headers for name in _CHALLENGE_HEADERS):
        return True
    return answer.status == 403 and (
        any(name in headers for name in _FIREWALL_HEADERS) or headers.get("Server", "").lower() in _FIREWALL_SERVERS
    )


class ChallengeAwareFetcher(Fetcher):
    """It takes a challenge as it takes a ban on robots."""

    async def get_hop(
        self, url: str, wants_body: WantsBody = any_body, headers: Mapping[str, str] | None = None
    ) -> Response | Skipped:
        answer = await super().get_hop(url, wants_body, headers)
        if isinstance(answer, Response) and is_challenge(answer):
            return Skipped(Reason.ROBOTS, f"a bot challenge (HTTP {answer.status})")
        return answer
