"""One module for each kind of file that gives this chart its values."""
