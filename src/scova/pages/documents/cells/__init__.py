"""How does a spreadsheet show the value of a cell?"""
