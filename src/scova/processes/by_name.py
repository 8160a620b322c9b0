"""How does a worker run a function that its parent has not imported? The call names it, as `module:function`."""

import pkgutil
from functools import cache
from typing import Any

function_named = cache(pkgutil.resolve_name)


def call_by_name(function: str, *arguments: object) -> Any:
    return function_named(function)(*arguments)
