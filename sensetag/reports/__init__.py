"""Results for people: tables, JSON Lines and self-contained pages."""
