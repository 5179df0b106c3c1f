"""XML feeds and lists of records, read as the JSON that would say the same."""

import codecs
import html
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, BinaryIO, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from opinex.errors import OpinexError
from opinex.files.tables.base import Table
from opinex.files.tables.nested import MAX_NESTING, document_table

MAX_BYTES = 100_000_000
MAX_NODES = 3_000_000
_BLOCKS = frozenset("p div br ul ol li blockquote".split())
_MARKUP = _BLOCKS | frozenset("a b i u em strong span font img sub sup".split())
# A list of texts may begin with a tag too, but then with one of HTML's, or with words after it.
_OPENING = re.compile(r"\s*<(\?xml\s|!DOCTYPE\s|!--|(?P<tag>[^\W\d][\w:.-]*)(\s[^<>]*)?>\s*<|[\w:.-]+\s+xmlns)")
_OTHER_DOCUMENTS = {
    "html": "a web page. Save the reviews as CSV or JSON.",
    "Workbook": "a workbook in Excel's XML format of 2003. Save it as XLSX.",
}


def looks_like_xml(head: bytes) -> bool:
    encoding = "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    opening = _OPENING.match(head[:4096].decode(encoding, errors="replace"))
    return opening is not None and (opening["tag"] or "").lower() not in _MARKUP


def xml_table(file: BinaryIO, name: str, wanted: Sequence[str] = ()) -> Table:
    root = _parse(file, name)
    for element in root.iter():
        _name_children(element)
    repeated = {
        (element.tag, tag)
        for element in root.iter()
        if len(element) > 1
        for tag, count in Counter(child.tag for child in element).items()
        if count > 1
    }
    # Names are then those of a file with several records.
    lone = [(each.tag, child.tag) for each in (root, *root) for child in each if _is_record(each, child, root)]
    return document_table(_object(root, repeated.union(lone)), "record 1", name, wanted)


def _is_record(parent: Element, child: Element, root: Element) -> bool:
    return child.tag in ("entry", "item") or (parent is root and len(root) == 1 and not any(map(len, child)))


def _parse(file: BinaryIO, name: str) -> Element:
    """Expat fetches nothing by itself, and with entities refused nothing can expand."""
    content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise OpinexError(f"{name} is over {MAX_BYTES:,} bytes, the limit for XML. Split it, or save it as CSV.")
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = nodes = 0
    unpadded = content.lstrip()
    blank_lines = content.count(b"\n", 0, len(content) - len(unpadded))

    def refuse(problem: str) -> NoReturn:
        raise OpinexError(f"{name}, line {blank_lines + parser.CurrentLineNumber}: {problem}") from None

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, nodes
        depth, nodes = depth + 1, nodes + 1 + len(attributes)
        if depth == 1 and tag in _OTHER_DOCUMENTS:
            raise OpinexError(f"{name} is {_OTHER_DOCUMENTS[tag]}")
        if depth > MAX_NESTING:
            refuse(f"nested more than {MAX_NESTING} levels deep. Export it more plainly.")
        if nodes > MAX_NODES:
            refuse(f"over {MAX_NODES:,} elements and attributes. Split the file, or save it as CSV.")
        builder.start(tag, {key: value for key, value in attributes.items() if not key.startswith("xmlns")})

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, builder.data
    parser.EntityDeclHandler = lambda *_: refuse("XML that declares entities is not read. Save it without them.")
    # Old feeds take HTML's entities from a definition elsewhere.
    parser.SkippedEntityHandler = lambda entity, _: builder.data(html.unescape(f"&{entity};"))
    try:
        parser.Parse(unpadded, True)
    except expat.ExpatError as error:
        refuse(f"this is not valid XML ({expat.ErrorString(error.code)}). Correct it, or give `format='text'`.")
    except (ValueError, LookupError):
        refuse("the encoding that this XML names cannot be read. Save it as UTF-8.")
    return builder.close()


def _name_children(element: Element) -> None:
    """Two ways of repeating a tag that make no list."""
    seen = set()
    for child in element:
        if child.tag in ("field", "column") and "name" in child.attrib and not len(child):
            child.tag = child.attrib.pop("name")
        elif child.tag in seen and child.tag == "content" and child.get("type") in ("text", "html", "xhtml"):
            child.tag = f"content_{child.get('type')}"
        seen.add(child.tag)


def _object(element: Element, repeated: set[tuple[str, str]]) -> dict[str, Any]:
    fields: dict[str, Any] = dict(element.attrib)
    if _is_text(element):
        text = _text(element).strip()
        return {**fields, _free("text", fields): text} if text or not fields else fields
    for child in element:
        key = f"{child.tag}_element" if child.tag in element.attrib else child.tag
        if (element.tag, child.tag) in repeated:
            if not isinstance(fields.get(key), list):
                fields[key] = []
            fields[key].append(_object(child, repeated))
        elif _is_text(child):
            fields[key] = _text(child).strip()
            for attribute, value in child.attrib.items():
                fields.setdefault(f"{key}.{attribute}", value)
        else:
            fields[key] = _object(child, repeated)
    if own := _own_text(element):
        fields[_free("text", fields)] = own
    return fields


def _free(name: str, fields: dict[str, Any]) -> str:
    return f"inner_{name}" if name in fields else name


def _own_text(element: Element) -> str:
    return "".join([element.text or "", *(child.tail or "" for child in element)]).strip()


def _is_text(element: Element) -> bool:
    """It has no children, or only such as format a text."""
    tags = {child.tag for child in element}
    return tags <= _BLOCKS or (tags <= _MARKUP and bool(_own_text(element)))


def _text(element: Element) -> str:
    inner = (_text(child) + "\n" * (child.tag in _BLOCKS) + (child.tail or "") for child in element)
    return "".join([element.text or "", *inner])
