"""Does this fragment name a page of an app, as `#/guide` does, or only a place in a page?"""

ROUTE_STARTS = ("/", "!")

_HOME_ROUTES = ("/", "!", "!/")


def split_route(url: str) -> tuple[str, str, str]:
    """`a#/guide#install` gives `a`, `#/guide` and `install`. An app's home page has no route."""
    address, _, fragment = url.partition("#")
    if not fragment.startswith(ROUTE_STARTS):
        return address, "", fragment
    route, _, place = fragment.partition("#")
    return address, "" if route in _HOME_ROUTES else f"#{route}", place


def page_address(url: str) -> str:
    """Without its fragment, unless that is a route."""
    address, route, _ = split_route(url)
    return address + route
