"""Word's fields and form controls, rewritten as the text that they show."""

from demur.documents.formats.word_styles import Element, W, is_on, value_of
from demur.documents.wording import TICKED, UNTICKED


def show_results(root: Element) -> None:
    """A field is a code and then its result, and a code may hold other fields. Only outermost results are shown."""
    in_code = list[bool]()
    for element in list(root.iter(f"{W}fldChar", f"{W}t")):
        step = element.get(f"{W}fldCharType")
        if not step and any(in_code):
            element.text = ""
        elif step == "begin":
            _show_choice(element, hidden=any(in_code))
            in_code.append(True)
        elif step and in_code:
            in_code[-1:] = [False] * (step == "separate")
    for control in list(root.iter(f"{W}sdt")):
        if is_on(control.findall(f"{W}sdtPr"), "showingPlcHdr"):
            for text in control.iter(f"{W}t"):
                text.text = ""
    for ruby in list(root.iter(f"{W}ruby")):
        _become_text(ruby, "".join(text.text or "" for text in ruby.iterfind(f"{W}rubyBase//{W}t")))


def _show_choice(begin: Element, hidden: bool) -> None:
    """A tick or a drop-down of the older kind has no result. Its state stands in its settings."""
    if box := begin.findall(f"{W}ffData/{W}checkBox"):
        state = "checked" if value_of(box, "checked") is not None else "default"
        _become_text(begin, "" if hidden else TICKED if is_on(box, state) else UNTICKED)
    elif menu := begin.findall(f"{W}ffData/{W}ddList"):
        chosen = menu[0].findall(f"{W}listEntry")[int(value_of(menu, "result") or value_of(menu, "default") or 0) :]
        _become_text(begin, chosen[0].get(f"{W}val", "") if chosen and not hidden else "")


def _become_text(element: Element, text: str) -> None:
    (shown := element.makeelement(f"{W}t")).text = text
    element.getparent().replace(element, shown)
