"""Which benchmarks should run? A benchmark is a module here that has a `run()`."""

import argparse
import ast
import importlib
import os
import platform
from pathlib import Path

from bench import sites, work


def benchmarks() -> dict[str, str]:
    """Each benchmark's name and the question it answers, found without importing any."""
    found = {}
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        module = ast.parse(path.read_text("utf-8"))
        if any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in module.body):
            found[path.stem] = (ast.get_docstring(module) or "").partition("\n")[0]
    return found


def main() -> None:
    known = benchmarks()
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description="Fetch real sites and peers into $SCOVA_BENCH_DIR (default bench/work), and print ratios.",
        epilog="benchmarks:\n" + "\n".join(f"  {name:12} {question}" for name, question in known.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="+", metavar="NAME", choices=[*known, "all"], help="a benchmark, or all")
    parser.add_argument("--site", action="append", choices=list(sites.SITES), help="only this site; may be repeated")
    parser.add_argument("--skip", action="append", metavar="PEER", help="leave a peer out; may be repeated")
    parser.add_argument("--repeat", type=int, default=1, help="runs of each timed command; the median one is shown")
    arguments = parser.parse_args()
    work.OPTIONS.sites = arguments.site or []
    work.OPTIONS.skipped_peers = [peer.lower() for peer in arguments.skip or []]
    work.OPTIONS.repeat = arguments.repeat
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in known if "all" in arguments.names else arguments.names:
        importlib.import_module(f"bench.{name}").run()


if __name__ == "__main__":
    main()
