"""Domains, file readers, downloads, noise and splits."""
