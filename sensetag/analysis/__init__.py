"""Counts, keyness, concordances and audits: numbers only. `reports` draws them."""
