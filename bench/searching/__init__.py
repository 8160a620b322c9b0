"""How fast are queries answered?"""
