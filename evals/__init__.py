"""Measure and improve the program: datasets, metrics, runs, reports and optimisation."""
