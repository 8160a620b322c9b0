"""How does the admin set the name, logo and colour?"""

from aiohttp import web

from scova.server.console.views import View
from scova.server.edge import base_url
from scova.server.records.appearance import MAX_LOGO_BYTES, Appearance, logo_type
from scova.server.records.database import write_settings


async def appearance_page(view: View) -> web.Response:
    service = view.service
    values = {"appearance": service.appearance, "has_logo": service.has_logo, "base": base_url(view.request)}
    return view.page("appearance", "appearance", **values)


async def save(view: View) -> web.Response:
    appearance = Appearance.checked(view.form.get("name", ""), view.form.get("colour", ""))
    settings: dict[str, str | bytes | None] = {"name": appearance.name, "colour": appearance.colour}
    upload = (await view.request.post()).get("logo")
    if isinstance(upload, web.FileField):
        settings["logo"] = image = upload.file.read(MAX_LOGO_BYTES + 1)
        logo_type(image)
    elif "forget_logo" in view.form:
        settings["logo"] = None
    write_settings(view.service.folder, **settings)
    view.service.load_appearance()
    return view.done("appearance", view.translate("Saved."))
