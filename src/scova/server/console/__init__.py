"""What can the admin see and change in a browser?"""
