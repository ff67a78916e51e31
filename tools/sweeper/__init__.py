"""The code of tools/sweep."""
