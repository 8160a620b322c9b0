"""What happens around every request: who is asking, and what they may do and see."""
