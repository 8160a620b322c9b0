"""How is an S3 bucket listed and read? botocore signs the requests, and never makes one."""

import os
import re
from collections.abc import Mapping
from urllib.parse import quote, unquote_to_bytes, urlencode, urlsplit

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.exceptions import BotoCoreError
from botocore.session import Session

from scova.sources.job import Job
from scova.sources.settings.source import Source
from scova.sources.trees.shares.client import BusyError, Listed, shown, version_of
from scova.sources.trees.shares.http import HttpAnswer, HttpClient, iso_seconds, parse_xml, refusal, whole_number
from scova.sources.trees.shares.s3_keys import standard_keys
from scova.sources.trees.shares.tree import collect_share
from scova.store.catalogs.entry_columns import UNKNOWN, EntryKind

_REGION = re.compile(r"[A-Za-z0-9_-]{1,40}")
_BAD_KEYS = ("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken", "RequestTimeTooSkewed")
_MAX_EMPTY_PAGES = 1000


async def collect(job: Job) -> None:
    await collect_share(job, S3Client)


class S3Client(HttpClient):
    names_are_utf8 = True

    def __init__(self, source: Source) -> None:
        super().__init__(source, "")
        url, session = urlsplit(source.location), Session()
        self._bucket, self._prefix = url.netloc, unquote_to_bytes(url.path[1:])
        try:
            self._keys, profile = self._find_keys(session), session.get_scoped_config()
            self._region = os.environ.get("AWS_REGION") or session.get_config_variable("region") or "us-east-1"
        except BotoCoreError as error:
            raise self.problem(f"the standard AWS settings cannot be used: {shown(error)}") from None
        standard = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        self._endpoint = source.endpoint or standard or profile.get("endpoint_url")
        if self._endpoint and not re.match(r"https?://[^/]", self._endpoint):
            raise self.problem("the standard AWS settings give an endpoint that is no http:// or https:// URL")
        self.start_url = self._bucket_url()

    async def connect(self) -> None:
        """Also learns the bucket's region, which a server names when it is asked in another."""
        question: dict[str, str | bytes] = {"list-type": "2", "max-keys": "1", "prefix": self._prefix}
        answer = await self._get(b"", question)
        region = answer.headers.get("x-amz-bucket-region") or _field(answer, "Region")
        if answer.status != 200 and region != self._region and _REGION.fullmatch(region):
            self._region = region
            self.start_url = self._bucket_url()
            answer = await self._get(b"", question)
        if answer.status == 403 and not self._keys:
            if self.source.has_login:
                raise self.problem("it needs keys, and none were found; give them with --login KEY_ID:SECRET")
            raise PermissionError(f"{self._refusal(answer)}; only a --private source uses the standard AWS keys")
        if answer.status != 200:
            raise self._refusal(answer)

    async def list_folder(self, place: bytes) -> list[Listed]:
        prefix, listed, empty_pages = self._prefix + place, list[Listed](), 0
        question: dict[str, str | bytes] = {
            "list-type": "2",
            "delimiter": "/",
            "encoding-type": "url",
            "prefix": prefix,
        }
        while True:
            if (answer := await self._get(b"", question)).status != 200:
                raise self._refusal(answer)
            page, token = _page(answer.body, prefix)
            listed += page
            empty_pages += not page
            self.check_count(len(listed))
            if token is None:
                break
            if token in ("", question.get("continuation-token")) or empty_pages > _MAX_EMPTY_PAGES:
                raise OSError("the server's listing is cut short, and does not go on")
            question["continuation-token"] = token
        if prefix and not listed:
            raise FileNotFoundError("no key starts so")
        # An empty object that is named like its folder only keeps that folder there.
        return [entry for entry in listed if entry[0] or entry[1] == EntryKind.FOLDER]

    async def read(self, place: bytes, size_bytes: int) -> bytes:
        if (answer := await self._get(self._prefix + place, {})).status != 200:
            raise self._refusal(answer)
        return answer.body

    def _find_keys(self, session: Session) -> Credentials | None:
        """What standard keys can read is private, so a public source does without them."""
        source = self.source
        if not source.has_login:
            return None
        if login := source.credentials():
            return Credentials(*login) if login[0] != "anonymous" else None
        return standard_keys(session, with_instance_role=source.instance_role)

    def _bucket_url(self) -> str:
        if self._endpoint:
            return f"{self._endpoint.removesuffix('/')}/{self._bucket}/"
        host = f"s3.{self._region}.amazonaws.com{'.cn' * self._region.startswith('cn-')}"
        # Amazon's certificate does not cover a bucket with a dot in its name.
        return f"https://{host}/{self._bucket}/" if "." in self._bucket else f"https://{self._bucket}.{host}/"

    async def _get(self, key: bytes, question: Mapping[str, str | bytes]) -> HttpAnswer:
        query = urlencode(sorted(question.items()), quote_via=quote)
        url = self.start_url + quote(key) + (query and f"?{query}")
        request = AWSRequest("GET", url)
        if self._keys:
            try:
                S3SigV4Auth(self._keys.get_frozen_credentials(), "s3", self._region).add_auth(request)
            except BotoCoreError as error:
                raise self.problem(f"its keys could not be renewed: {shown(error)}") from None
        return await self.request("GET", url, dict(request.headers.items()), is_listing=bool(question))

    def _refusal(self, answer: HttpAnswer) -> Exception:
        code = _field(answer, "Code")
        if code in _BAD_KEYS:
            return self.problem(
                f"the server refused the keys ({code}); check them, the endpoint, and this machine's clock"
            )
        if code == "InvalidObjectState":
            return OSError("it is archived, and must be restored before it can be read")
        return BusyError("HTTP 500") if code == "InternalError" else refusal(answer, code)


def _field(error: HttpAnswer, name: str) -> str:
    found = re.search(rb"<%b>([\w.-]+)</" % name.encode(), error.body[:4096])
    return found[1].decode() if found else ""


def _page(body: bytes, prefix: bytes) -> tuple[list[Listed], str | None]:
    """One page of a listing, and the token of the next if there is one."""
    root = parse_xml(body)
    space = root.tag.removesuffix("ListBucketResult")
    if space == root.tag:
        raise OSError("the server's answer is not a bucket's listing; check the endpoint")
    is_quoted = root.findtext(f"{space}EncodingType") == "url"

    def name_of(text: str) -> bytes | None:
        key = unquote_to_bytes(text.replace("+", " ")) if is_quoted else text.encode()
        return key[len(prefix) :] if key.startswith(prefix) else None

    listed: list[Listed] = []
    for element in root.findall(f"{space}Contents"):
        key, size, modified, tag = (element.findtext(space + it, "") for it in ("Key", "Size", "LastModified", "ETag"))
        if (name := name_of(key)) is not None:
            listed.append(
                (name, EntryKind.FILE, whole_number(size) or 0, iso_seconds(modified) or UNKNOWN, version_of(tag))
            )
    for element in root.findall(f"{space}CommonPrefixes/{space}Prefix"):
        if name := name_of(element.text or ""):
            listed.append((name.removesuffix(b"/"), EntryKind.FOLDER, UNKNOWN, UNKNOWN, 0))
    is_cut = root.findtext(f"{space}IsTruncated") == "true"
    return listed, root.findtext(f"{space}NextContinuationToken", "") if is_cut else None
