"""The fields of a page or file. Nothing here loads NumPy, since the parser and the server read the table too."""
