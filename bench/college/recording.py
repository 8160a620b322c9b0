"""How is a running site kept, so that it can be indexed again without its servers?"""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench.college.posts import Post
from bench.harness import work

# Fixed, since a recording holds its URLs.
PORT = 22080
ROOT = f"http://127.0.0.1:{PORT}/"


def record(saved: Path, posts: Sequence[Post], urls: Sequence[str], *, skip: str) -> None:
    """Write `site.warc.gz` and `posts.json` into a folder. `skip` matches URLs to leave; wget stays on the host."""
    saved.mkdir(exist_ok=True)
    with work.scratch() as scratch:
        wget = [work.program("wget", "wget"), "-q", "--no-proxy", "-r", "-l", "inf", "--reject-regex", skip]
        # It ends with 8 if any link is broken.
        ended = subprocess.run([*wget, "--no-warc-keep-log", f"--warc-file={saved}/site", ROOT], cwd=scratch)
        if ended.returncode not in (0, 8):
            raise SystemExit(f"wget could not record {saved.name}: exit status {ended.returncode}")
    truth = [
        {"url": url, "date": post.day, "title": post.title, "query": post.query}
        | {"author": post.author, "category": post.category, "tags": post.tags}
        for post, url in zip(posts, urls, strict=True)
    ]
    (saved / "posts.json").write_text(json.dumps(truth, indent=1))
