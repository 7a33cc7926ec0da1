"""The functions that the rules run."""
