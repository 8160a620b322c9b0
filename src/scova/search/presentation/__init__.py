"""How is a match shown?"""
