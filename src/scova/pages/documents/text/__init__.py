"""What do files say that are text underneath?"""
