"""What the other packages share. It knows no method and no config."""
