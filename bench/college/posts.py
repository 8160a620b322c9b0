"""What does the college publish? The same posts go on every site."""

import html
import re
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

SITE_NAME = "Fenwick College"
WARNING = "Warning: never share your password, not even with the help desk."
_AUTHORS = ("Press Office", "Registry", "Student Services")
_COMMENTS = (
    "Thank you, this answers what my flatmate asked yesterday.",
    "Does this also hold for evening students at the harbour annexe?",
    "Splendid news, and long overdue in my humble opinion.",
)


@dataclass(frozen=True)
class Post:
    day: str
    category: str
    tags: list[str]
    title: str
    query: str
    paragraphs: list[str]
    slug: str
    author: str
    comments: list[str]
    has_image: bool
    code: str

    def html(self, image_url: str) -> str:
        first, second = (f"<p>{html.escape(paragraph)}</p>" for paragraph in self.paragraphs)
        image = f'<figure><img src="{image_url}" alt="The clock tower"></figure>' * self.has_image
        code = f'<pre class="wp-block-code"><code>{self.code}</code></pre><p>{WARNING}</p>' * bool(self.code)
        return f"{first}{image}<h2>Details</h2>{second}{code}"

    def markdown(self, code_opening: str, code_closing: str) -> str:
        image = "![The clock tower](/tower.png)\n\n" * self.has_image
        code = f"\n{code_opening}\n{self.code}\n{code_closing}\n\n> {WARNING}\n" * bool(self.code)
        return f"{self.paragraphs[0]}\n\n{image}## Details\n\n{self.paragraphs[1]}\n{code}"

    def wikitext(self) -> str:
        image = "[[File:Tower.png|alt=The clock tower]]\n\n" * self.has_image
        code = f'<syntaxhighlight lang="bash" line>\n{self.code}\n</syntaxhighlight>\n{WARNING}\n' * bool(self.code)
        categories = "".join(f"[[Category:{name}]]" for name in (self.category, *self.tags))
        return f"{self.paragraphs[0]}\n\n{image}== Details ==\n{self.paragraphs[1]}\n{code}\n{categories}"


def posts() -> list[Post]:
    lines = Path(__file__).with_name("posts.txt").read_text("utf-8").splitlines()
    found = []
    for number, line in enumerate(line for line in lines if not line.startswith("#")):
        day, category, tags, title, query, *paragraphs = line.split("|")
        slug = re.sub(r"\W+", "-", title.lower().replace("'", ""))
        tool = slug.rpartition("-")[2]
        code = f"cd ~/college\n./configure --for {tool}\nmake install" * ("commands below" in line)
        author, comments = _AUTHORS[number % 3], list(_COMMENTS[number % 3 :]) * (number % 4 == 0)
        found.append(
            Post(
                day, category, tags.split(","), title, query, paragraphs, slug, author, comments, number % 5 == 0, code
            )
        )
    return found


def picture() -> bytes:
    """A grey square, as a PNG file."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header, rows = struct.pack(">IIBBBBB", 64, 64, 8, 0, 0, 0, 0), zlib.compress((b"\0" + b"\x80" * 64) * 64)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + rows) + chunk(b"IEND")
