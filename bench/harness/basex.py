"""How does BaseX load a site, and how long does it take over a query?"""

import re
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from selectolax.lexbor import LexborHTMLParser, LexborNode

from bench.harness import work

_WARM_RUNS = 5
_TIMED_RUNS = 7
_OPTIONS = ("SET CHOP false", "SET FTINDEX true", "SET TOKENINDEX true", "SET ATTRINDEX true", "SET INTPARSE true")
_XML_NAME = re.compile(r"(?!xml)[A-Za-z_][\w.-]*")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_REPLY = re.compile(r"^count=(\d+)$.*?^Total Time: ([\d.]+) ms", re.MULTILINE | re.DOTALL)


class Database:
    """Kept between runs, with its full-text, attribute and token indexes."""

    def __init__(self, name: str, pages: Sequence[Path]) -> None:
        self._home = work.folder("basex", f"{name}-{len(pages)}")
        if not (self._home / "built").exists():
            with work.scratch() as folder:
                for number, page in enumerate(pages):
                    (folder / f"{number}.xml").write_text(as_xml(page.read_bytes()), "utf-8")
                self._run([*_OPTIONS, f"CREATE DB site {folder}"])
            (self._home / "built").touch()

    def time_counts(self, paths: Sequence[str]) -> list[tuple[int, float, float]]:
        """Each path's count, and the seconds of its first run and of a warm one, by BaseX's clock in one process."""
        rounds = _WARM_RUNS + _TIMED_RUNS
        queries = [f'XQUERY "count=" || count({path})' for path in paths]
        replies = _REPLY.findall(self._run(["OPEN site", *queries * rounds]))
        assert len(replies) == rounds * len(paths)
        timed = []
        for number in range(len(paths)):
            seconds = [float(milliseconds) / 1000 for _, milliseconds in replies[number :: len(paths)]]
            timed.append((int(replies[number][0]), seconds[0], statistics.median(seconds[_WARM_RUNS:])))
        return timed

    def _run(self, commands: list[str]) -> str:
        script = self._home / "commands.bxs"
        script.write_text("\n".join(commands), "utf-8")
        command = ["env", f"JAVA_ARGS=-Xmx4g -Dorg.basex.path={self._home}", work.program("basex", "basex"), "-V"]
        finished = subprocess.run([*command, "-c", script], capture_output=True, encoding="utf-8")
        if finished.returncode:
            raise SystemExit(f"basex failed: {finished.stderr[-2000:]}")
        return finished.stdout


def as_xml(html: bytes) -> str:
    """The tree that a browser builds, by a parser that Scova does not use. Scripts and styles are emptied."""
    return _NOT_XML.sub("", "".join(_serialised(LexborHTMLParser(html).root)))


def _serialised(element: LexborNode) -> Iterator[str]:
    tag = element.tag if _XML_NAME.fullmatch(element.tag) else "unnamed"
    pairs = [
        f" {key}={quoteattr(value or '')}" for key, value in element.attributes.items() if _XML_NAME.fullmatch(key)
    ]
    yield f"<{tag}{''.join(pairs)}>"
    for child in () if tag in ("script", "style") else element.iter(include_text=True):
        if child.is_text_node:
            yield escape(child.text_content)
        elif child.is_element_node:
            yield from _serialised(child)
    yield f"</{tag}>"
