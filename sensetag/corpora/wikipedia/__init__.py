"""Reads articles from MediaWiki dumps, wikiextractor output, JSON Lines and other documents."""
