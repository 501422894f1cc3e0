"""The DMN's jobs. Each module or folder has a `work` function, which the runner calls."""
