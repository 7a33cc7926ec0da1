"""The stacked full-batch training loop and its layers and losses."""
