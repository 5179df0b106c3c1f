"""From a file to records to a file: extracting, writing, resuming and reading back."""
