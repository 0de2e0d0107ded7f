"""The review page's routes."""

import math
from collections.abc import Container
from typing import Any

from fastapi import FastAPI, Response
from pydantic import BaseModel

from demur.calibration.fitting import Calibrated
from demur.errors import tell
from demur.server.basics import new_app, view_of
from demur.server.limits import PAGE_ROUTES, AsciiJson, refusal
from demur.tasks.review import ChangedElsewhere, Review, Verdict

_RATES = (0.3, 0.2, 0.15, 0.1, 0.05)


class Judging(BaseModel):
    key: str
    verdict: Verdict
    correction: str = ""


def _rates_shown(result: Calibrated) -> list[float]:
    """The round ones that are certified, and the lowest."""
    lowest = math.ceil(round(100 * result.calibration.lowest_rate, 6)) / 100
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
        view = view_of(review.text_of(one), one.answer, one.start, review.file_of(one), one.page)
        shown = ("question", "field", "answer", "source", "page", "section")
        written = {name: one.entry.values.get(name) for name in ("value", "kind")}
        return {"key": key, "view": view} | written | {name: getattr(one, name) for name in shown}

    @app.post(f"{PAGE_ROUTES}next")
    def following() -> Response:
        return state()

    @app.post(f"{PAGE_ROUTES}judge")
    def judge(body: Judging) -> Response:
        review.judge(body.key, body.verdict, body.correction)
        return state(body.key if body.verdict == "undo" else None)

    @app.post(f"{PAGE_ROUTES}rates")
    def rates() -> list[dict[str, Any]]:
        return [
            {
                "subject": str(subject),
                "judged": result.calibration.questions,
                "wrong": int(result.sample.wrong.sum()),
                "certified": [(rate, result.outlook(rate)) for rate in _rates_shown(result)],
                "scope": result.scope,
            }
            for subject, result in review.results().items()
        ]

    @app.post(f"{PAGE_ROUTES}finish")
    def finish() -> dict[str, str]:
        tell(f"Wrote {(folder := review.finish())}. Use it with --model and --max-error.")
        return {"folder": str(folder)}

    return app
