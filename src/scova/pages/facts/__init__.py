"""What does a page state about itself: its title, date, author, description and categories?"""
