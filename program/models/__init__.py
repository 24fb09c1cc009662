"""Language models: choosing one, prompting it, and running one in this process."""
