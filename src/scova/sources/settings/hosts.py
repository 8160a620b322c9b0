"""Do the owner's host patterns cover this host?"""

from collections.abc import Callable, Sequence

from scova.store.privacy.patterns import any_of


def host_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Tests `host` or `host:port`. `*.example.org` covers all subdomains and example.org itself; `:*` any port."""
    globs = [*patterns, *(pattern[2:] for pattern in patterns if pattern.startswith("*."))]
    globs += [glob[:-2] for glob in globs if glob.endswith(":*")]
    expression = any_of([glob.replace("[", "[[]") for glob in globs])
    return lambda host: expression.match(host) is not None
