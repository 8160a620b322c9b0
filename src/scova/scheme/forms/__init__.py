"""Which special forms does the language have?"""
