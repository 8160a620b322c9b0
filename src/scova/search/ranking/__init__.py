"""In what order do matches come?"""
