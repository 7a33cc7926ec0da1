"""The files of the cache."""
