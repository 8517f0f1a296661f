"""Takes files and folders through a model, on any number of workers."""
