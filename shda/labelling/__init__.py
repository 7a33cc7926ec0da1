"""Filling in the empty labels of a user's file: the work behind `shda label`."""
