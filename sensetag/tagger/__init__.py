"""Super-sense tagging: features, systems, one decoder, and evaluation."""
