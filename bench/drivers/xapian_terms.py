"""Which words did omindex find in each file? Usage: xapian_terms.py DATABASE

Run by the system's Python, which has the bindings. Prints JSON, by URL. A term with a capital is a field's or a stem.
"""

import json
import sys

import xapian

database = xapian.Database(sys.argv[1])
words = {}
for posting in database.postlist(""):
    document = database.get_document(posting.docid)
    url = document.get_data().decode(errors="replace").partition("\n")[0].removeprefix("url=")
    terms = (it.term.decode(errors="replace") for it in document.termlist())
    words[url] = [term for term in terms if not term[0].isupper()]
json.dump(words, sys.stdout)
