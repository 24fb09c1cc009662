"""Compile the program with an optimiser, and measure it on questions that it did not see."""
