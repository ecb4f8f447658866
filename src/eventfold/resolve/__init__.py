"""Turn a group of mentions into one row: one value where reports agree, and a reason for each value that lost."""
