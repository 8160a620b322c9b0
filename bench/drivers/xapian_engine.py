"""How does Xapian answer one query?

For the system's Python, which has the bindings. Totals are exact. Snippets come from the 512 bytes of each page that
omindex keeps by default, which is less work than looking through the whole page.
"""

import xapian


class Engine:
    def __init__(self, folder):
        self._database = xapian.Database(folder)
        self._stemmer = xapian.Stem("english")
        self._parser = xapian.QueryParser()
        self._parser.set_database(self._database)
        self._parser.set_stemmer(self._stemmer)
        self._parser.set_default_op(xapian.Query.OP_AND)
        self._enquire = xapian.Enquire(self._database)

    def top_ten(self, text):
        self._enquire.set_query(self._parser.parse_query(text))
        return self._enquire.get_mset(0, 10, self._database.get_doccount())

    def hits(self, matches):
        """The URL, title and snippet of each. The snippet is HTML."""
        for match in matches:
            fields = dict(line.partition("=")[::2] for line in match.document.get_data().decode().split("\n"))
            snippet = matches.snippet(fields.get("sample", ""), 200, self._stemmer)
            yield fields["url"], fields.get("caption", ""), snippet.decode(errors="replace")
