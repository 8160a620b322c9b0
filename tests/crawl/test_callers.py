"""Does the API work wherever it is called from?"""

import asyncio
import subprocess
import sys

import pytest

CRAWL = "import scova; index = scova.Index('index'); index.crawl('site'); print(index.search('tea').total, flush=True)"
DAEMONIC = f"""
import multiprocessing
if __name__ == "__main__":
    child = multiprocessing.get_context("spawn").Process(target=exec, args=({CRAWL!r},), daemon=True)
    child.start()
    child.join()
"""
WITHOUT_FORK = f"import os; del os.fork; print('started')\n{CRAWL}"


@pytest.mark.parametrize(
    ("script", "printed"), [(WITHOUT_FORK, "started\n1\n"), (DAEMONIC, "1\n")], ids=["bare", "daemon"]
)
def test_a_script_needs_no_main_guard_and_may_be_daemonic(site, tmp_path, script, printed):
    site.page("/tea", "<p>tea")
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (printed, "")


def test_a_crawl_runs_inside_a_running_event_loop(site):
    site.page("/tea", "<p>tea")

    async def cell():
        return site.crawl().search("tea").total

    assert asyncio.run(cell()) == 1


def test_importing_loads_no_heavy_library():
    code = "import scova, sys; scova.Index(); print(*{'numpy', 'aiohttp', 'turbohtml'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "\n"
