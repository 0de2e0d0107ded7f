"""What a page's own style sheets and attributes keep from being seen, on a desktop's screen.

A tab or a fold that a click opens counts as open. A style sheet in another file is never fetched.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import cssselect2
import tinycss2

Element = Any
Declared = dict[str, tuple[bool, str]]
"""By property: whether it is important, and its value."""

_SCREEN_WIDTH = 1280
_ZERO = r"[-+]?(?:0+\.?0*|\.0+)(?:[a-z]+|%)?"
_FAR_OFF = r"-\d{4,}(?:px)?|-\d{3,}r?em"
_REMOVING = {
    "display": "none",
    "content-visibility": "hidden",
    "opacity": _ZERO,
    "text-indent": _FAR_OFF,
    "clip": r"rect\((?:[01](?:px)?[ ,]*){4}\)",
    "clip-path": r"inset\((?:50|100)%\)",
    "transform": r"scale[xy]?\(0\)",
    "text-decoration": ".*line-through.*",
    "text-decoration-line": ".*line-through.*",
    **dict.fromkeys(("left", "top", "margin-left"), _FAR_OFF),
}
"""The values that take an element away, with all that is in it."""
_BLANKING = {"visibility": "hidden|collapse", "font-size": _ZERO, "color": r"transparent|rgba\(.*[,/] ?0\)"}
"""The values that hide only text. An element inside may set another, and show its own."""
_SIZES = ("height", "max-height", "width", "max-width")
_PROPERTIES = {*_REMOVING, *_BLANKING, *_SIZES, "overflow", "animation", "animation-name", "background-clip"}
_SUSPECT = re.compile(
    r"(?i)none|hidden|collapse|transparent|rgba|line-through|clip|scale|-\d{3}|(?:opacity|font(?:-size)?)\s*:\s*[-+]?\.?0"
)
_OPENED = re.compile(
    r"(?<=[\w\])-])(?:\.(?:is-)?(?:active|open|opened|show|shown|in|selected|current|expanded|visible)(?![\w-])"
    r"|:(?:target|checked|hover|focus[\w-]*)|\[(?:open|aria-(?:expanded|selected)[^\]]*)\])"
)
_RELATIVE = re.compile(r"inherit|unset|currentcolor|larger|smaller|[\d.]*[1-9][\d.]*(?:em|ex|ch|%)")


class _Rule(NamedTuple):
    selectors: str
    declared: Declared


def drop_hidden(root: Element, sheets: list[Element]) -> None:
    """`sheets`: the page's `style` elements."""
    own = (one for one in sheets if _applies(one.get("media", "")))
    rules = [rule for sheet in own for rule in _rules_in(tinycss2.parse_stylesheet(sheet.text or "", True, True))]
    if not any(_hides(rule.declared) for rule in rules):
        if not any(map(_SUSPECT.search, root.xpath("//@style"))):
            return
        rules = [rule for rule in rules if not _BLANKING.keys().isdisjoint(rule.declared)]
    matcher, gone = _matcher_of(rules), []
    waiting = [(cssselect2.ElementWrapper.from_html_root(root), frozenset[str]())]
    while waiting:
        wrapper, blanked = waiting.pop()
        element, style = wrapper.etree_element, _style_of(wrapper, matcher)
        if element.tag in ("html", "body"):  # A page that hides itself does so until its scripts have run.
            style = {}
        if _is_removed(style):
            gone.append(element)
            continue
        if blanked := _blanked(style, blanked):
            element.text = None
            for child in element:
                child.tail = None
        waiting += [(child, blanked) for child in wrapper.iter_children()]
    for element in gone:
        element.drop_tree()


def _applies(media: str) -> bool:
    def holds(query: str) -> bool:
        bounds = re.findall(r"(min|max)-(?:device-)?width\s*:\s*(\d+)[.\d]*(r?em)?", query)
        widths = [(edge, int(size) * (16 if unit else 1)) for edge, size, unit in bounds]
        fits = all(size <= _SCREEN_WIDTH if edge == "min" else size >= _SCREEN_WIDTH for edge, size in widths)
        is_screen = not re.search(r"print|speech|dark|portrait|reduce|width\s*<", query)
        return (fits and is_screen) != query.strip().startswith("not")

    return any(map(holds, media.lower().split(",")))


def _rules_in(nodes: list[Any]) -> Iterator[_Rule]:
    for node in nodes:
        if node.type == "qualified-rule" and (declared := _declared(node.content)):
            yield _Rule(tinycss2.serialize(node.prelude), declared)
        elif node.type == "at-rule" and node.content:
            kind = node.lower_at_keyword
            if kind in ("supports", "layer") or (kind == "media" and _applies(tinycss2.serialize(node.prelude))):
                yield from _rules_in(tinycss2.parse_rule_list(node.content, True, True))


def _declared(content: Any) -> Declared:
    found: Declared = {}
    for one in tinycss2.parse_blocks_contents(content, True, True):
        if one.type == "declaration":
            name, value = one.lower_name.removeprefix("-webkit-"), tinycss2.serialize(one.value).strip().lower()
            if name == "font":
                name, value = "font-size", "0" if re.match(rf"{_ZERO}[ /]", value) else "medium"
            if name in _PROPERTIES and one.important >= found.get(name, (False,))[0]:
                found[name] = one.important, value
    return found


def _hides(declared: Declared) -> bool:
    style = {name: value for name, (_, value) in declared.items()}
    return _is_removed(style | {"overflow": "hidden"}) or bool(_blanked(style, frozenset()))


def _matcher_of(rules: list[_Rule]) -> Any:
    matcher = cssselect2.Matcher()
    for selectors, declared in rules:
        for written in selectors.split(",") if "(" not in selectors else [selectors]:
            with suppress(cssselect2.SelectorError):  # A browser ignores a rule that it does not understand, too.
                for selector in cssselect2.compile_selector_list(written):
                    matcher.add_selector(selector, declared)
                    if not _hides(declared) and (opened := _OPENED.sub("", written)) != written:
                        [when_open, *_] = cssselect2.compile_selector_list(opened)
                        when_open.specificity = selector.specificity
                        matcher.add_selector(when_open, declared)
    return matcher


def _style_of(wrapper: Any, matcher: Any) -> dict[str, str]:
    """The cascade: the most specific rule counts, then the element's own style, and over both what is important."""
    layers = [declared for _, _, part, declared in matcher.match(wrapper) if not part]
    layers += [_declared(own)] if (own := wrapper.etree_element.get("style")) else []
    settings = sorted((item for layer in layers for item in layer.items()), key=lambda item: item[1][0])
    return {name: value for name, (_, value) in settings}


def _is_removed(style: dict[str, str]) -> bool:
    is_animated = any(style.get(name, "none") != "none" for name in ("animation", "animation-name"))
    is_flat = style.get("overflow") in ("hidden", "clip") and any(
        re.fullmatch(_ZERO, style.get(one, "")) for one in _SIZES
    )
    return is_flat or any(
        re.fullmatch(_REMOVING[name], value) and not (is_animated and name in ("opacity", "transform"))
        for name, value in style.items()
        if name in _REMOVING
    )


def _blanked(style: dict[str, str], inherited: frozenset[str]) -> frozenset[str]:
    """The properties by which its own text is hidden."""
    own = {name: value for name, value in style.items() if name in _BLANKING and not _RELATIVE.fullmatch(value)}
    hiding = {name for name, value in own.items() if re.fullmatch(_BLANKING[name], value)}
    return (inherited.difference(own) | hiding) - ({"color"} if style.get("background-clip") == "text" else set())
