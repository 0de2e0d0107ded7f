"""A parser that takes its time. It has a file of its own, since another process imports it."""

import time

from demur.documents.limits import AFTER_EACH_PAGE


def parsed_slowly(content, name, pages, seconds):
    for _ in range(pages):
        time.sleep(seconds)
        AFTER_EACH_PAGE.get()()
    return name
