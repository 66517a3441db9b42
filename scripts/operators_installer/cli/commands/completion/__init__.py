"""`completion`: a script for the shell."""
