"""What do the binary Office formats from before 2007 say?"""
