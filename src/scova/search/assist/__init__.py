"""What is offered while a visitor types, or after a slip?"""
