"""What do files say that hold other files: archives, mail and books?"""
