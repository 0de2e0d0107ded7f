"""What a page's own style sheets and attributes keep from being seen, on a desktop's screen.

A tab or a fold that a click opens counts as open. A style sheet in another file is never fetched.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

import cssselect2
import tinycss2

Element = Any
Declared = dict[str, tuple[bool, str]]
"""By property: whether it is important, and its value."""

_SCREEN_WIDTH = 1280
_MOST_NESTED = 20
_ZERO = r"[-+]?(?:0+\.?0*|\.0+)(?:[a-z]+|%)?"
_FAR_OFF = r"-(?:999|\d{4,})(?:px)?|-\d{3,}r?em"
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
_BLANKING = {
    "visibility": "hidden|collapse",
    "font-size": _ZERO,
    "color": r"transparent|(?:rgb|hsl)a?\((?:(?:[^,]*,){3}|.*/) ?0*\.?0+%?\)|#...0|#.{6}00",
}
"""The values that hide only text. An element inside may set another, and show its own."""
_SIZES = ("height", "max-height", "width", "max-width")
_RAISING = {"vertical-align": r"super|[1-9]\d(?:\.\d+)?%", "top": r"-0?\.[2-9]\d*em"}
_TELLING = (*_REMOVING.items(), *_RAISING.items(), *_BLANKING.items(), *((name, _ZERO) for name in _SIZES))
_PADDINGS = ("padding", "padding-top", "padding-bottom")
_PROPERTIES = {
    *_REMOVING,
    *_BLANKING,
    *_SIZES,
    "overflow",
    "animation",
    "animation-name",
    "background-clip",
    *_PADDINGS,
    *_RAISING,
}
_SUSPECT = re.compile(
    r"(?i)none|hidden|super|collapse|transparent|rgb|line-through|clip|scale|var\(|-\d{3}|(?:opacity|font|color)[^;]*0"
)
_STATE = (
    r"\.(?:is-)?(?:active|open|opened|show|shown|in|selected|current|expanded|visible|loaded|[\w-]*animated?)(?![\w-])"
    r"|:(?:target|checked|hover|focus[\w-]*)|\[(?:open|aria-(?:expanded|selected)[^\]]*)\]"
)
_WIDTH = re.compile(r"\(\s*(?:(min|max)-(?:device-)?width\s*:|width\s*([<>])=?)\s*(\d+)[.\d]*(px|r?em)?\s*\)")
_RELATIVE = re.compile(r"inherit|unset|currentcolor|larger|smaller|[\d.]*[1-9][\d.]*(?:em|ex|ch|%)")


class _Rule(NamedTuple):
    selector: str
    declared: Declared


class _Wrapper(cssselect2.ElementWrapper):  # type: ignore[misc]
    """The library keeps a list of these for each element, and makes it by recursion."""

    @property
    def previous_siblings(self) -> Iterator["_Wrapper"]:
        one = self
        while one := one.previous:
            yield one

    @property
    def ancestors(self) -> Iterator["_Wrapper"]:
        one = self
        while one := one.parent:
            yield one


def drop_hidden(root: Element, sheets: list[Element]) -> None:
    """`sheets`: the page's `style` elements."""
    own = ((tinycss2.parse_stylesheet(one.text or "", True, True), _applies(one.get("media", ""))) for one in sheets)
    rules = [rule for nodes, applies in own for rule in _rules_in(nodes, applies, [])]
    variables = {name: value for rule in rules for name, (_, value) in rule.declared.items() if name.startswith("--")}
    rules = [rule._replace(declared=_resolved(rule.declared, variables)) for rule in rules]
    inline = [_resolved(_declared(text), variables) for text in set(root.xpath("//@style")) if _SUSPECT.search(text)]
    if not (
        hiding := {name for declared in (*inline, *(rule.declared for rule in rules)) for name in _hiding(declared)}
    ):
        return
    # Only a rule that hides, or that may undo the hiding, is worth matching.
    hiding |= {"overflow", *_PADDINGS} if hiding.intersection(_SIZES) else set()
    hiding |= {"animation", "animation-name"} if hiding & {"opacity", "transform"} else set()
    matcher, gone = _matcher_of([rule for rule in rules if not hiding.isdisjoint(rule.declared)]), []
    waiting = [(_Wrapper.from_html_root(root), frozenset[str]())]
    while waiting:
        wrapper, blanked = waiting.pop()
        element, style = wrapper.etree_element, _style_of(wrapper, matcher, variables)
        if element.tag in ("html", "body"):  # A page that hides itself does so until its scripts have run.
            style = {}
        if _is_removed(style):
            gone.append(element)
            continue
        if element.tag == "span" and any(re.fullmatch(one, style.get(name, "")) for name, one in _RAISING.items()):
            element.tag = "sup"
        if element.tag == "col" and style.get("visibility") == "collapse":
            gone += _cells_under(element)
        if blanked := _blanked(style, blanked):
            element.text = None
            for child in element:
                child.tail = None
        waiting += [(child, blanked) for child in wrapper.iter_children()]
    for element in dict.fromkeys(gone):
        element.drop_tree()


def _cells_under(column: Element) -> list[Element]:
    table = column.xpath("ancestor::table[1]")
    return [
        cell
        for own in table
        for row in own.iter("tr")
        for cell in row.findall("*")[list(own.iter("col")).index(column) :][:1]
    ]


def _applies(media: str) -> bool | None:
    """None if that depends on more than the screen's width. Such a rule may show text, and hides none."""

    def holds(query: str) -> bool | None:
        bounds = [
            (edge or sign, int(size) * (16 if "em" in unit else 1)) for edge, sign, size, unit in _WIDTH.findall(query)
        ]
        fits = all(size <= _SCREEN_WIDTH if edge in ("min", ">") else size >= _SCREEN_WIDTH for edge, size in bounds)
        if query.split()[:1] == ["not"] or (fits and "(" in _WIDTH.sub("", query)):
            return None
        return fits and not re.search("print|speech", query)

    found = set(map(holds, media.lower().split(",")))
    return True if True in found else None if None in found else False


def _rules_in(nodes: list[Any], applies: bool | None, outer: list[str]) -> Iterator[_Rule]:
    """`outer`: the selectors of the rule that these are nested in."""
    for node in nodes if applies is not False else ():
        if node.type == "qualified-rule":
            parts = (
                tinycss2.serialize(part).strip() for is_comma, part in groupby(node.prelude, _is_comma) if not is_comma
            )
            own = [
                part.replace("&", one) if "&" in part else f"{one} {part}" for part in parts for one in outer or [""]
            ]
            if (declared := _declared(node.content)) and (applies or not _hiding(declared)):
                yield from (_Rule(selector.strip(), declared) for selector in own)
            yield from _rules_in(tinycss2.parse_blocks_contents(node.content, True, True), applies, own[:_MOST_NESTED])
        elif node.type == "at-rule" and node.content and node.lower_at_keyword in ("media", "supports", "layer"):
            inner = node.lower_at_keyword != "media" or _applies(tinycss2.serialize(node.prelude))
            yield from _rules_in(tinycss2.parse_rule_list(node.content, True, True), inner and applies, outer)


def _is_comma(token: Any) -> bool:
    return bool(token == ",")


def _resolved(declared: Declared, variables: dict[str, str]) -> Declared:
    """A variable has its last value in the page, unless the same rule sets it."""

    def value_of(found: re.Match[str]) -> str:
        return declared[found[1]][1] if found[1] in declared else variables.get(found[1], found[2] or "")

    return {
        name: (important, re.sub(r"var\((--[\w-]+)(?:, ?([^()]*))?\)", value_of, value))
        for name, (important, value) in declared.items()
    }


def _declared(content: Any) -> Declared:
    found: Declared = {}
    for one in tinycss2.parse_blocks_contents(content, True, True):
        if one.type == "declaration":
            name, value = one.lower_name.removeprefix("-webkit-"), tinycss2.serialize(one.value).strip().lower()
            if name == "font":
                name, value = "font-size", "0" if re.match(rf"(?:[a-z-]+ |[1-9]00 )*{_ZERO}[ /]", value) else "medium"
            if (name in _PROPERTIES or name.startswith("--")) and one.important >= found.get(name, (False,))[0]:
                found[name] = one.important, value
    return found


def _hiding(declared: Declared) -> set[str]:
    """The properties by which it may hide or raise something."""
    return {name for name, pattern in _TELLING if name in declared and re.fullmatch(pattern, declared[name][1])}


def _matcher_of(rules: list[_Rule]) -> Any:
    matcher = cssselect2.Matcher()
    for written, declared in rules:
        hides = _hiding(declared)
        if hides and re.search(rf":not\((?:{_STATE})\)", written):
            continue
        with suppress(cssselect2.SelectorError):  # A browser ignores a rule that it does not understand, too.
            [selector] = cssselect2.compile_selector_list(written)
            matcher.add_selector(selector, declared)
            opened = re.sub(r"> *$", "> *", re.sub(_STATE, "", written))
            # Without its state, it must still name a class of its own, or the children of one.
            if not hides and opened != written and re.search(r"[.#\[][^\s>+~]*(?: *> *[\w*]*)?$", opened):
                [when_open] = cssselect2.compile_selector_list(opened)
                when_open.specificity = selector.specificity
                matcher.add_selector(when_open, declared)
    return matcher


def _style_of(wrapper: Any, matcher: Any, variables: dict[str, str]) -> dict[str, str]:
    """The cascade: the most specific rule counts, then the element's own style, and over both what is important."""
    layers = [declared for _, _, part, declared in matcher.match(wrapper) if not part]
    layers += [_resolved(_declared(own), variables)] if (own := wrapper.etree_element.get("style")) else []
    settings = sorted((item for layer in layers for item in layer.items()), key=lambda item: item[1][0])
    return {name: value for name, (_, value) in settings}


def _is_removed(style: dict[str, str]) -> bool:
    is_animated = any(style.get(name, "none") != "none" for name in ("animation", "animation-name"))
    is_flat = style.get("overflow") in ("hidden", "clip") and any(
        re.fullmatch(_ZERO, style.get(one, "")) for one in _SIZES
    )
    is_padded = any(re.search("[1-9]", style.get(name, "")) for name in _PADDINGS)
    return (is_flat and not is_padded) or any(
        re.fullmatch(_REMOVING[name], value) and not (is_animated and name in ("opacity", "transform"))
        for name, value in style.items()
        if name in _REMOVING
    )


def _blanked(style: dict[str, str], inherited: frozenset[str]) -> frozenset[str]:
    """The properties by which its own text is hidden."""
    own = {name: value for name, value in style.items() if name in _BLANKING and not _RELATIVE.fullmatch(value)}
    hiding = {name for name, value in own.items() if re.fullmatch(_BLANKING[name], value)}
    return (inherited.difference(own) | hiding) - ({"color"} if style.get("background-clip") == "text" else set())
