"""From a config to named files. It imports neither torch, scikit-learn nor pandas."""
