"""The ways to reach the program other than Python."""
