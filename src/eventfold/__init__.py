"""Turn a pile of documents into one table of events, every value cited to the characters it came from."""
