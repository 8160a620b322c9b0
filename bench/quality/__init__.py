"""How right are the results?"""
