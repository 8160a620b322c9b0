"""How fast are file servers walked, and their names searched?"""
