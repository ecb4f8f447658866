"""The SQLite store of an output folder: documents, their mentions, the rows, and the user's corrections."""
