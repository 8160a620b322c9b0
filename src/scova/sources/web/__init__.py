"""How is a web site crawled?"""
