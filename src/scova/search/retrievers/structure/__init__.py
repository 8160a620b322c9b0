"""Which elements have a given tag, attributes, text and relatives?"""
