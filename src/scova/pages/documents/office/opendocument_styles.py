"""Which styles and layers of an OpenDocument file hide what has them?"""

from scova.pages.documents.office.handlers import Attributes, Handler, attribute, inherited

# For a shape or a layer, `printer` means that it is only printed.
NOT_SHOWN = ("none", "false", "printer")


class Styles(Handler):
    """It reads styles.xml, and then hears of the styles in content.xml."""

    # In styles.xml these are for running headers, and may have the names of the content's own.
    skipped = frozenset({"automatic-styles", "master-page", "default-style"})

    def __init__(self) -> None:
        self.hidden_layers: set[str] = set()
        self.any_hides = False
        self._hides: dict[tuple[str, str], bool] = {}
        self._parents: dict[tuple[str, str], tuple[str, str]] = {}
        self._style: tuple[str, str] | None = None

    def hides(self, family: str, name: str) -> bool:
        """A cell's style hides only while its sheet is protected."""
        return self.any_hides and inherited((family, name), self._hides, self._parents)

    def start_layer(self, attributes: Attributes) -> None:
        if attribute(attributes, "display") in NOT_SHOWN:
            self.hidden_layers.add(attribute(attributes, "name"))

    def start_style(self, attributes: Attributes) -> None:
        family = attribute(attributes, "family")
        self._style = family, attribute(attributes, "name")
        if parent := attribute(attributes, "parent-style-name"):
            self._parents[self._style] = family, parent

    def end_style(self) -> None:
        self._style = None

    def start_text_properties(self, attributes: Attributes) -> None:
        self._note(attribute(attributes, "display"), *NOT_SHOWN, "condition")

    start_table_properties = start_text_properties

    def start_table_cell_properties(self, attributes: Attributes) -> None:
        self._note(attribute(attributes, "cell-protect"), "hidden-and-protected")

    def start_drawing_page_properties(self, attributes: Attributes) -> None:
        self._note(attribute(attributes, "visibility"), "hidden")

    def _note(self, value: str, *hiding: str) -> None:
        if value and self._style:
            self._hides[self._style] = self._hides.get(self._style, False) or value in hiding
            self.any_hides |= value in hiding
