"""What is searched for, besides the query as it was typed?"""
