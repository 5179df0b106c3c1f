"""Patterns for what stands in a text without being part of it."""

# Only real tag names, so that "<great>" or "a <b and c> d" stay words.
_ATTRIBUTES = r"(?:\s+[\w\-]{1,40}\s*=[^<>]{0,2000})?\s{0,8}/?>"
BLOCK_TAG = rf"</?(?i:br|p|div|li|ul|ol|tr|td|table|hr|h[1-6]){_ATTRIBUTES}"
INLINE_TAG = rf"</?(?i:a|b|i|u|em|strong|span|font|img|input){_ATTRIBUTES}"
NO_WORD = rf"(?:{BLOCK_TAG}|{INLINE_TAG}|&nbsp;|\x1b\[[\d;]{{0,20}}m|[\x00-\x1f\x7f\u200b-\u200f\u2060\ufe0f\ufeff])"
