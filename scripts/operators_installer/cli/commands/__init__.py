"""One folder for each command, with its `arguments`, its `command` and its `output`."""
