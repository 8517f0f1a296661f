"""Reads documents from MediaWiki dumps, wikiextractor output, JSON Lines and text files."""
