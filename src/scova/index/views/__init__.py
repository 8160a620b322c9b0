"""What may the members of some groups see, and how is that made cheap for any number of people?"""
