"""From a config to tasks and runs, and the jobs that execute and score them."""
