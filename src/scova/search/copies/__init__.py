"""Which pages are copies of one page, and which of them does a search show?"""
