"""Opens any ordinary export as rows of named cells."""

from opinex.files.tables.formats import has_table_name, is_binary_table
from opinex.files.tables.opening import open_table, table_of
from opinex.files.tables.packing import unpacked
from opinex.files.tables.reading import Reading, TextFormat

__all__ = ["Reading", "TextFormat", "has_table_name", "is_binary_table", "open_table", "table_of", "unpacked"]
