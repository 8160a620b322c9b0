"""How does `syntax-rules` rewrite a form?

Hygiene comes from renaming: each name that a template puts in becomes an Alias of its own for that one use.
"""

from dataclasses import dataclass, field
from typing import Any

from scova.scheme.compiling.expander import Deferred, Expander, Malformed, items_of, name_of
from scova.scheme.compiling.expressions import Constant, Expression
from scova.scheme.compiling.scopes import Macro, NameScope
from scova.scheme.compiling.syntax import Alias, Form, Name, Syntax, VectorForm, join_form
from scova.scheme.equality import eqv
from scova.scheme.failures import SchemeError
from scova.scheme.forms.table import Forms
from scova.scheme.printer import brief
from scova.scheme.values import VOID, Position

forms = Forms()
# What each pattern variable matched: syntax, inside one _Repeats for each ellipsis that follows the variable.
Matches = dict[str | Alias, Any]


@dataclass(eq=False, slots=True)
class _Repeats:
    """What a variable matched at each repetition of `pattern`. `depth` counts these levels, its own included."""

    items: list[Any]
    pattern: Syntax
    depth: int


@forms.definition("(define-syntax name (syntax-rules (literal...) (pattern template)...))")
def define_syntax(expander: Expander, form: Form, scope: NameScope) -> Deferred:
    _, name, rules = items_of(form, 3, 3)
    scope.declare_macro(name_of(name), _macro(expander, rules, scope))
    return lambda: Constant(VOID)


@forms.expression("(let-syntax ((name (syntax-rules ...))...) body...)")
def let_syntax(expander: Expander, form: Form, scope: NameScope, *, recursive: bool = False) -> Expression:
    inner = scope.block()
    for binding in items_of(items_of(form, 3)[1]):
        name, rules = items_of(binding, 2, 2)
        inner.declare_macro(name_of(name), _macro(expander, rules, inner if recursive else scope))
    return expander.body(form.items[2:], inner)


@forms.expression("(letrec-syntax ((name (syntax-rules ...))...) body...)")
def letrec_syntax(expander: Expander, form: Form, scope: NameScope) -> Expression:
    return let_syntax(expander, form, scope, recursive=True)


@forms.expression("(syntax-error message argument...)")
def syntax_error(expander: Expander, form: Form, scope: NameScope) -> Expression:
    _, message, *arguments = items_of(form, 2)
    if type(message) is not str:
        raise Malformed
    shown = [brief(expander.run, expander.quoted(argument)) for argument in arguments]
    raise SchemeError(" ".join([message, *shown]), form.position)


def _macro(expander: Expander, syntax: Syntax, scope: NameScope) -> Macro:
    keyword, *rest = items_of(syntax, 2)
    ellipsis = rest.pop(0).text if type(rest[0]) is Name else "..."
    if not scope.is_keyword(keyword, "syntax-rules") or not rest:
        raise Malformed
    literals = {name_of(literal).key for literal in items_of(rest[0])}
    rules = []
    for rule in rest[1:]:
        pattern, template = items_of(rule, 2, 2)
        if type(pattern) is not Form or not pattern.items:
            raise Malformed
        rules.append((_after_keyword(pattern), template))

    def rewrite(form: Form, use_scope: NameScope) -> Syntax:
        use = _Use(expander, ellipsis, literals, scope, use_scope, form.position)
        for pattern, template in rules:
            matches: Matches = {}
            if use.match(pattern, _after_keyword(form), matches):
                return use.fill(template, matches)
        raise SchemeError(f"no rule of the macro {form.items[0].text} fits this form", form.position)

    return Macro(rewrite)


def _after_keyword(form: Form) -> Syntax:
    return join_form(form.items[1:], form.tail, form.position)


@dataclass
class _Use:
    """One use of one macro. What the template puts in takes the position of the use, so errors point there."""

    expander: Expander
    ellipsis: str
    literals: set[str | Alias]
    macro_scope: NameScope
    use_scope: NameScope
    position: Position
    aliases: dict[str | Alias, Alias] = field(default_factory=dict)

    def match(self, pattern: Syntax, syntax: Syntax, matches: Matches) -> bool:
        self.expander.spend(1)
        if type(pattern) is Name:
            if pattern.key in self.literals:
                return type(syntax) is Name and self.use_scope.lookup(syntax) is self.macro_scope.lookup(pattern)
            if pattern.text != "_":
                matches[pattern.key] = syntax
            return True
        if type(pattern) is VectorForm:
            return type(syntax) is VectorForm and self._match_items(pattern.items, None, syntax.items, None, matches)
        if type(pattern) is not Form:
            return eqv(pattern, syntax)
        items, tail = (syntax.items, syntax.tail) if type(syntax) is Form else ([], syntax)
        return self._match_items(pattern.items, pattern.tail, items, tail, matches)

    def _match_items(
        self, patterns: list[Syntax], tail_pattern: Syntax, items: list[Syntax], tail: Syntax, matches: Matches
    ) -> bool:
        self.expander.spend(len(patterns) + len(items) // 16)
        repeated = next((index for index, after in enumerate(patterns[1:]) if self._is_ellipsis(after)), None)
        if repeated is not None:
            stop = len(items) - len(patterns[repeated + 2 :])
            if stop < repeated or not self._match_many(patterns[repeated], items[repeated:stop], matches):
                return False
            patterns, items = patterns[:repeated] + patterns[repeated + 2 :], items[:repeated] + items[stop:]
        if len(items) < len(patterns) or not all(map(self.match, patterns, items, [matches] * len(patterns))):
            return False
        if tail_pattern is None:
            return len(items) == len(patterns) and tail is None
        return self.match(tail_pattern, join_form(items[len(patterns) :], tail, self.position), matches)

    def _match_many(self, pattern: Syntax, items: list[Syntax], matches: Matches) -> bool:
        each: list[Matches] = [{} for _ in items]
        if not all(map(self.match, [pattern] * len(items), items, each)):
            return False
        for name, depth in self._names(pattern):
            if name.key not in self.literals and name.text not in ("_", self.ellipsis):
                matches[name.key] = _Repeats([one[name.key] for one in each], pattern, depth + 1)
        return True

    def fill(self, template: Syntax, matches: Matches, *, escaped: bool = False) -> Syntax:
        self.expander.spend(1)
        if type(template) is Name:
            if template.key not in matches:
                return Name(self.aliases.setdefault(template.key, Alias(template.key, self.macro_scope)), self.position)
            if type(matches[template.key]) is _Repeats:
                raise SchemeError(f"{template.text} needs {self.ellipsis} after it in the template", template.position)
            return matches[template.key]
        if type(template) is VectorForm:
            return VectorForm(self._fill_items(template.items, matches, escaped), self.position)
        if type(template) is not Form:
            return template
        if not escaped and self._is_escape(template):
            return self.fill(template.items[1], matches, escaped=True)
        tail = None if template.tail is None else self.fill(template.tail, matches, escaped=escaped)
        self.expander.spend(len(tail.items) if type(tail) is Form else 0)
        return join_form(self._fill_items(template.items, matches, escaped), tail, self.position)

    def _fill_items(self, templates: list[Syntax], matches: Matches, escaped: bool) -> list[Syntax]:
        filled = []
        for template, ellipses in [(it, 0) for it in templates] if escaped else self._with_ellipses(templates):
            rounds = [matches]
            for later in reversed(range(ellipses)):
                rounds = [inner for outer in rounds for inner in self._rounds(template, outer, later)]
            for one in rounds:
                filled.append(self.fill(template, one, escaped=escaped))
        return filled

    def _rounds(self, template: Syntax, matches: Matches, later_ellipses: int) -> list[Matches]:
        """The matches for each repetition of a template that an ellipsis follows.

        A variable that the ellipses further in use up, as `b` in `((a b ...) ...)`, stays whole, unless it was matched
        in step with one that repeats here.
        """
        names = [(name.key, depth) for name, depth in self._names(template) if name.key in matches]
        used = {key: matches[key] for key, _ in names}
        listed = {key: match for key, match in used.items() if type(match) is _Repeats}
        patterns = {
            listed[key].pattern for key, depth in names if key in listed and listed[key].depth > depth + later_ellipses
        }
        repeated = {key: match.items for key, match in listed.items() if match.pattern in patterns}
        lengths = {len(items) for items in repeated.values()}
        if len(lengths) != 1:
            problem = "variables that matched different numbers of items" if lengths else "nothing that repeats"
            raise SchemeError(f"in this macro's template, {self.ellipsis} follows {problem}", self.position)
        count = lengths.pop()
        self.expander.spend(count * len(used))
        return [used | {key: items[index] for key, items in repeated.items()} for index in range(count)]

    def _is_ellipsis(self, syntax: Syntax) -> bool:
        return type(syntax) is Name and syntax.text == self.ellipsis and syntax.key not in self.literals

    def _with_ellipses(self, items: list[Syntax]) -> list[tuple[Syntax, int]]:
        """Each item, with the number of ellipses that follow it."""
        counted: list[tuple[Syntax, int]] = []
        for item in items:
            if counted and self._is_ellipsis(item):
                counted[-1] = counted[-1][0], counted[-1][1] + 1
            else:
                counted.append((item, 0))
        return counted

    def _names(self, syntax: Syntax) -> list[tuple[Name, int]]:
        """Each name, with the number of ellipses that follow it or a form around it. Escaped ones do not count."""
        names, pending = [], [(syntax, 0, False)]
        while pending:
            self.expander.spend(1)
            syntax, depth, escaped = pending.pop()
            if type(syntax) is Name:
                names.append((syntax, depth))
            elif type(syntax) is Form or type(syntax) is VectorForm:
                escaped = escaped or self._is_escape(syntax)
                pending += [
                    (it, depth + (0 if escaped else more), escaped) for it, more in self._with_ellipses(syntax.items)
                ]
                pending.append((getattr(syntax, "tail", None), depth, escaped))
        return names

    def _is_escape(self, syntax: Syntax) -> bool:
        return type(syntax) is Form and len(syntax.items) == 2 and self._is_ellipsis(syntax.items[0])
