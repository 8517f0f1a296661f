"""All that only the folders stored by earlier releases need."""
