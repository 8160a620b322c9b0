"""How does the admin turn the larger model on and off?"""

import asyncio

from aiohttp import web

from scova.crawl.meaning import turn_off
from scova.errors import UsageError
from scova.server.console.views import ConsoleView
from scova.server.jobs.queue import QueuedJob

# Any other model is a matter for the command line: it would make the server fetch or read what a form names.
_MODELS = ("auto", "english", "multilingual")


async def meaning_page(view: ConsoleView) -> web.Response:
    status = await view.tool("larger_model")
    return view.page("meaning", "pins", status=status)


async def change(view: ConsoleView) -> web.Response:
    jobs = view.service.jobs
    if "off" in view.form:
        for model in _MODELS:
            jobs.forget(model)
        await asyncio.to_thread(turn_off, view.service.folder)
        return view.done("meaning", view.translate("Saved."))
    if (model := view.form.get("model", "")) not in _MODELS:
        raise UsageError("choose a model from the list")
    jobs.add(QueuedJob("meaning", (model,)))
    return view.done("meaning")
