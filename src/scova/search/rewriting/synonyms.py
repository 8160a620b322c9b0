"""What else does a query stand for, by the owner's synonyms?"""

from collections.abc import Sequence
from pathlib import Path

from scova.index.snapshot import Snapshot
from scova.query.spelling import Spelling, spelling
from scova.query.terms import phrase
from scova.query.tree import And, Compound, Element, Literal, Node, Not, Or, Phrase, Title, Word, walk
from scova.store.lists.files import Watched
from scova.store.lists.synonyms import FILE, list_synonyms


def expand(snapshot: Snapshot, root: Node) -> Node:
    """The tree with each term, or run of terms, that has synonyms replaced by a choice. Quoted text stays as it is."""
    thesaurus = _thesaurus(snapshot.folder)
    return thesaurus.expand(root) if thesaurus.choices else root


def is_in_a_synonym(snapshot: Snapshot, word: str) -> bool:
    return word in _thesaurus(snapshot.folder).words


class _Thesaurus:
    def __init__(self, folder: Path) -> None:
        self.choices: dict[Spelling, dict[Node, None]] = {}
        self.words: set[str] = set()
        for group in list_synonyms(folder):
            nodes = [_as_node(term) for term in group.terms]
            self.words.update(word for node in nodes for word in node.words)
            for node in nodes[:1] if group.one_way else nodes:
                others: dict[Node, None] = dict.fromkeys(other for other in nodes if other is not node)
                self.choices.setdefault(spelling(node), {}).update(others)
        self._longest = max(map(len, self.choices), default=0)

    def expand(self, node: Node) -> Node:
        if others := self.choices.get(_unquoted_spelling(node)):
            return Or((node, *others))
        match node:
            case And(children, written=False):
                return _side_by_side(self._expand_runs(children))
            case And(children):
                return And(tuple(map(self.expand, children)), written=True)
            case Or(children):
                return Or(tuple(map(self.expand, children)))
            case Not(child):
                return Not(self.expand(child))
            case Title(child):
                return Title(self.expand(child))
            case Element(tags, child):
                return Element(tags, self.expand(child))
        if isinstance(node, Compound) and (parts := self._expand_runs(node.parts)) != node.parts:
            return _side_by_side(parts)
        return node

    def _expand_runs(self, nodes: Sequence[Node]) -> tuple[Node, ...]:
        """At each place the longest run of terms that has synonyms wins."""
        expanded: list[Node] = []
        start = 0
        while start < len(nodes):
            end, others = self._longest_run(nodes, start)
            expanded.append(Or((And(tuple(nodes[start:end])), *others)) if others else self.expand(nodes[start]))
            start = end
        return tuple(expanded)

    def _longest_run(self, nodes: Sequence[Node], start: int) -> tuple[int, dict[Node, None]]:
        best: tuple[int, dict[Node, None]] = (start + 1, {})
        run: Spelling = ()
        for end, node in enumerate(nodes[start : start + self._longest], start + 1):
            if not (more := _unquoted_spelling(node)):
                break
            run += more
            if end > start + 1 and run in self.choices:
                best = end, self.choices[run]
        return best


def _as_node(term: str) -> Word | Phrase | Literal:
    node = phrase(term)
    assert node is not None, "a stored synonym is never blank"
    return Word(node.words[0], term) if isinstance(node, Phrase) and len(node.words) == 1 else node


def _unquoted_spelling(node: Node) -> Spelling:
    return () if any(isinstance(part, Phrase) and part.quoted for part in walk(node)) else spelling(node)


def _side_by_side(nodes: tuple[Node, ...]) -> Node:
    return nodes[0] if len(nodes) == 1 else And(nodes)


_thesaurus = Watched(FILE, _Thesaurus)
