"""Scripts that rebuild the shipped models: run `python -m recipes.NAME` in the project's root directory."""
