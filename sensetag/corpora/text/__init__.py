"""Raw text: its language, its sentences, its tokens and their spellings."""
