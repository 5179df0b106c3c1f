"""Files in and out: review exports, result records and labelled sets."""
