"""Which pages hold the words of a query?"""
