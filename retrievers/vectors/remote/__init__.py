"""Vector stores and embedders on other machines. Each needs an extra."""
