"""The review page's routes."""

import math
import shlex
from collections.abc import Container
from functools import partial
from typing import Any

from fastapi import FastAPI, Response
from pydantic import BaseModel

from demur.calibration.fitting import Calibrated
from demur.calibration.record import ALL_FIELDS, USELESS_RATE
from demur.errors import tell
from demur.server.basics import new_app, view_of, view_of_page
from demur.server.limits import PAGE_ROUTES, AsciiJson, refusal
from demur.tasks.evidence import missing_text
from demur.tasks.review import ChangedElsewhere, Review, Verdict

_RATES = (0.3, 0.2, 0.15, 0.1, 0.05)
_USUAL_RATE = 0.2


class Judging(BaseModel):
    key: str
    verdict: Verdict
    correction: str = ""
    undo: bool = False
    """Whether to take that verdict back."""


def _rounded_up(rate: float) -> float:
    return math.ceil(round(100 * min(rate, 1), 6)) / 100


def _advice(result: Calibrated) -> str:
    """Where the usual rate is not certified: why not, what would help, and the best rate that holds."""
    if (lowest := _rounded_up(result.calibration.lowest_rate)) <= _USUAL_RATE:
        return ""
    best = f"The best rate that holds is {lowest:.0%}." if lowest < 1 else "No rate holds."
    return f"At most {_USUAL_RATE:.0%} wrong: {result.outlook(_USUAL_RATE)}. {best}"


def _rates_shown(result: Calibrated) -> list[float]:
    """The round ones that are certified, and the lowest."""
    lowest = _rounded_up(result.calibration.lowest_rate)
    return sorted({rate for rate in (*_RATES, lowest) if lowest <= rate <= max(_RATES)}, reverse=True)


def make_review_app(review: Review, hosts: Container[str]) -> FastAPI:
    app = new_app("review.html", hosts, openapi_url=None)
    app.add_exception_handler(ChangedElsewhere, lambda _, error: refusal(409, str(error)))

    def state(key: str | None = None) -> Response:
        following, judged, skipped, size = review.progress()
        counts = {"file": review.path.name, "judged": judged, "skipped": skipped, "size": size}
        return AsciiJson(counts | {"item": item(key) if (key := key or following) else None})

    def item(key: str) -> dict[str, Any]:
        """Without its confidence, which would sway the judge."""
        one = review.answer(key)
        text = review.evidence.text_asked(one)
        if part := review.evidence.found(one):
            view = view_of_page(part[1], one.source, partial(bytes, part[2]), one.page, one.answer, one.start)
        else:
            view = view_of(text or one.context or one.answer, one.answer, one.start)
        shown = ("question", "field", "answer", "source", "page", "section")
        written = {name: one.entry.values.get(name) for name in ("value", "kind")}
        return (
            {"key": key, "view": view, "missing": None if text or part else missing_text(one)}
            | written
            | {name: getattr(one, name) for name in shown}
        )

    @app.post(f"{PAGE_ROUTES}next")
    def following() -> Response:
        return state()

    @app.post(f"{PAGE_ROUTES}judge")
    def judge(body: Judging) -> Response:
        review.undo(body.key, body.verdict) if body.undo else review.judge(body.key, body.verdict, body.correction)
        return state(body.key if body.undo else None)

    @app.post(f"{PAGE_ROUTES}rates")
    def rates() -> list[dict[str, Any]]:
        return [
            {
                "subject": str(subject),
                "judged": result.calibration.questions,
                "wrong": int(result.sample.wrong.sum()),
                "certified": [(rate, result.outlook(rate)) for rate in _rates_shown(result)],
                "scope": result.scope,
                "advice": _advice(result),
            }
            for subject, result in review.results().items()
        ]

    @app.post(f"{PAGE_ROUTES}finish")
    def finish() -> dict[str, Any]:
        folder, results = review.finish(), review.results()
        rates = [one.calibration.lowest_rate for subject, one in results.items() if subject.field == ALL_FIELDS]
        rate = max(_USUAL_RATE, _rounded_up(max(rates))) if max(rates) < USELESS_RATE else None
        options = f"--model {shlex.quote(str(folder))}" + (f" --max-error {rate:g}" if rate else "")
        tell(f"Wrote {folder}. " + (f"Use it with {options}" if rate else "It certifies no useful rate."))
        return {"options": options, "certified": bool(rate)}

    return app
