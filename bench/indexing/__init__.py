"""How fast are sites and folders crawled and indexed, and how large is the index?"""
