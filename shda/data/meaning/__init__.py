"""What a table or a set of arrays means, whichever format it came in: labels and features."""
