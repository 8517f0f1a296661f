"""The file formats of corpora, each with its reader and writer."""
