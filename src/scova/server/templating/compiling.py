"""How is a template made as fast as HTML written by hand, with every text still escaped?

Jinja is too slow for a result page, which shows a hundred values. So a template that does nothing with a value
but test whether it is empty and show it is run once for each combination of empty values. What it writes around them
becomes a Python function. The source of that holds the names of the template's variables, and never a value.
"""

from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import Any

from scova.server.templating.rendering import Html, escaped, render, variables_of

# Asking here whether there is anything to escape saves a call for each text.
_SLOT = """(X if X.__class__ is Html or not ("&" in X or "<" in X or ">" in X or '"' in X) else escaped(X))"""


@lru_cache(maxsize=512)
def compiled(template: str, language: str, /, **constants: Hashable) -> Callable[..., Html]:
    """A function that takes the template's other variables as keywords: texts, `Html` and flags.

    The template may do anything with `constants`, which are numbers and the like, and never a visitor's text.
    """
    names = sorted(variables_of(template) - constants.keys())
    parameters = ", ".join(names)
    slot_code = {name: _SLOT.replace("X", name) for name in names}

    @cache
    def variant(*are_empty: bool) -> Callable[..., Html]:
        slots = {name: "" if is_empty else f"\0{name}\0" for name, is_empty in zip(names, are_empty, strict=True)}
        # Markup and the names of slots, in turn.
        pieces = render(template, language, **constants, **slots).split("\0")
        terms = [slot_code[piece] if place % 2 else repr(piece) for place, piece in enumerate(pieces)]
        return _function(f"lambda {parameters}: Html(''.join([{', '.join(terms)}]))", Html=Html, escaped=escaped)

    tests = ", ".join(f"not {name}" for name in names)
    return _function(f"lambda *, {parameters}: variant({tests})({parameters})", variant=variant)


def _function(source: str, **known: Any) -> Callable[..., Html]:
    function: Callable[..., Html] = eval(source, known)
    return function
