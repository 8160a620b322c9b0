"""Which benchmarks should run? A benchmark is a module in a folder here that has a `run()`."""

import argparse
import ast
import importlib
import os
import platform
from pathlib import Path

from bench.harness import work
from bench.inputs import sites

_KINDS = ("indexing", "searching", "files", "quality", "large")


def benchmarks() -> dict[str, tuple[str, str]]:
    """Each benchmark's name, its module and the question it answers, found without importing any."""
    found = {}
    for path in (it for kind in _KINDS for it in sorted(Path(__file__).with_name(kind).glob("*.py"))):
        module = ast.parse(path.read_text("utf-8"))
        if any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in module.body):
            question = (ast.get_docstring(module) or "").partition("\n")[0]
            found[path.stem] = f"bench.{path.parent.name}.{path.stem}", question
    return found


def main() -> None:
    known = benchmarks()
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description="Fetch real sites and peers into $SCOVA_BENCH_DIR (default bench/work), and print ratios.",
        epilog="benchmarks:\n" + "\n".join(f"  {name:12} {question}" for name, (_, question) in known.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="+", metavar="NAME", choices=[*known, "all"], help="a benchmark, or all")
    parser.add_argument("--site", action="append", choices=list(sites.SITES), help="only this site; may be repeated")
    parser.add_argument("--skip", action="append", metavar="PEER", help="leave a peer out; may be repeated")
    parser.add_argument("--repeat", type=int, default=1, help="runs of each timed command; the median one is shown")
    ranking = parser.add_argument_group("options of relevance")
    ranking.add_argument("--set", action="append", help="only sets of this name or pattern, such as 'own-words-*'")
    ranking.add_argument("--held-out", action="store_true", help="also score the queries that nothing may be tuned on")
    ranking.add_argument("--meaning", action="store_true", help="run `scova meaning on` before searching")
    ranking.add_argument("--model", help="as --meaning, with this model")
    ranking.add_argument("--keep", type=Path, metavar="FOLDER", help="keep Scova's indexes here, and use them again")
    parser.add_argument_group("options of scale").add_argument(
        "--released-pages", type=int, metavar="N", help="also compare the slowest queries with the released version's"
    )
    arguments = parser.parse_args()
    work.OPTIONS.released_pages = arguments.released_pages
    work.OPTIONS.sites = arguments.site or []
    work.OPTIONS.skipped_peers = [peer.lower() for peer in arguments.skip or []]
    work.OPTIONS.repeat = arguments.repeat
    work.OPTIONS.sets = arguments.set or []
    work.OPTIONS.held_out = arguments.held_out
    work.OPTIONS.meaning = arguments.meaning or bool(arguments.model)
    work.OPTIONS.model = arguments.model
    work.OPTIONS.keep = arguments.keep
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in known if "all" in arguments.names else arguments.names:
        importlib.import_module(known[name][0]).run()


if __name__ == "__main__":
    main()
