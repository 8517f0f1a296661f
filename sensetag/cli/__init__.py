"""Thin commands, one module each."""
