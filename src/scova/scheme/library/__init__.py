"""Which procedures does every Scheme program start with?"""
