"""Random pages, and the slow, obvious answers about them that come from walking their trees."""

import itertools
import re
from dataclasses import dataclass, field

# None of these is moved or closed by the HTML parser, so a page's tree is the one written here.
BLOCKS = ["div", "section"]
INLINE = ["span", "kbd"]
TAGS = [*BLOCKS, *INLINE, "wbr"]
WORDS = ["tea", "green", "leaf", "te", "a", "rare"]
VALUES = ["", "a", "b", "a b", "a-b", "A", "ab a", "a&b", "amp", "é"]


@dataclass(eq=False)
class Node:
    tag: str
    attributes: dict = field(default_factory=dict)
    content: list = field(default_factory=list)
    parent: "Node | None" = None
    number: int = 0
    start: int = 0
    end: int = 0
    page: "Page | None" = None

    @property
    def children(self):
        return [item for item in self.content if isinstance(item, Node)]

    @property
    def descendants(self):
        return [node for child in self.children for node in (child, *child.descendants)]

    @property
    def ancestors(self):
        return [self.parent, *self.parent.ancestors] if self.parent else []

    @property
    def siblings(self):
        """Itself included."""
        return self.parent.children if self.parent else [self]

    def holds(self, phrase):
        found = re.finditer(rf"(?<!\w)(?=({' +'.join(phrase.split())})(?!\w))", self.page.text)
        return any(self.start <= match.start(1) and match.end(1) <= self.end for match in found)

    def html(self):
        pairs = "".join(f' {name}="{value.replace("&", "&amp;")}"' for name, value in self.attributes.items())
        inside = "".join(item if isinstance(item, str) else item.html() for item in self.content)
        return f"<{self.tag}{pairs}>" + ("" if self.tag == "wbr" else f"{inside}</{self.tag}>")


class Page:
    def __init__(self, name, chance):
        self.name, self.text, self.nodes = name, "", []
        title = Node("title", content=[f"{name} {chance.choice(WORDS)}"])
        self.root = Node("html", content=[Node("head", content=[title]), Node("body", content=_content(chance, 5))])
        self._number(self.root, None)

    def _number(self, node, parent):
        self.nodes.append(node)
        edge = "" if node.tag in (*INLINE, "wbr") else "\n"
        node.parent, node.page, node.number, node.start = parent, self, len(self.nodes), len(self.text)
        self.text += edge
        for item in node.content:
            if isinstance(item, str):
                self.text += item
            else:
                self._number(item, node)
        self.text += edge
        node.end = len(self.text)


def _content(chance, depth):
    content = []
    for _ in range(chance.choice([0, 1, 2, 3, 5])):
        if depth == 0 or chance.random() < 0.35:
            words = " ".join(chance.choices(WORDS, [9, 9, 9, 4, 4, 1], k=chance.randint(1, 2)))
            content.append(chance.choice(["", " ", " "]) + words + chance.choice(["", " ", " "]))
        else:
            tag = chance.choices(TAGS, [12, 1, 12, 2, 2])[0]
            attributes = {name: chance.choice(VALUES) for name in ("class", "id", "title") if chance.random() < 0.3}
            if chance.random() < 0.5:
                attributes["data-n"] = str(chance.randrange(300))
            content.append(Node(tag, attributes, [] if tag == "wbr" else _content(chance, depth - 1)))
    return content


def combinations(node, search):
    """The hits of `(tag, argument...)` that start at `node`, each a tuple of element numbers."""
    tag, *arguments = search
    if tag not in ("*", node.tag) or not all(node.holds(text) for text in arguments if isinstance(text, str)):
        return []
    inner = [argument for argument in arguments if not isinstance(argument, str)]
    choices = [[hit for below in node.descendants for hit in combinations(below, part)] for part in inner]
    return [sum(choice, (node.number,)) for choice in itertools.product(*choices)]
