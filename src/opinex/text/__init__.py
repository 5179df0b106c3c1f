"""Sentences, words and word pieces, with offsets into the untouched text."""
