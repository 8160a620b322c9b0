"""How does the admin set the name, logo and colour, and get the widget's tag?"""

from aiohttp import web

from scova.server.console.views import ConsoleView
from scova.server.edge import base_url
from scova.server.records.appearance import Appearance
from scova.server.records.database import write_settings
from scova.server.records.logos import checked_logo


async def appearance_page(view: ConsoleView) -> web.Response:
    service = view.service
    return view.page("appearance", "appearance", appearance=service.appearance, has_logo=service.has_logo)


async def widget_page(view: ConsoleView) -> web.Response:
    return view.page("widget", "widget", base=base_url(view.request), sources=view.sources())


async def save(view: ConsoleView) -> web.Response:
    appearance = Appearance.checked(view.form.get("name", ""), view.form.get("colour", ""))
    settings: dict[str, str | bytes | None] = {"name": appearance.name, "colour": appearance.colour}
    if "logo" in view.files:
        settings["logo"] = checked_logo(view.files["logo"])
    elif "forget_logo" in view.form:
        settings["logo"] = None
    write_settings(view.service.folder, **settings)
    view.service.load_appearance()
    return view.done("appearance", view.translate("Saved."))
