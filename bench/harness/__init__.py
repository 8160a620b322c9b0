"""How are Scova and its peers installed, run, measured and reported?"""
