import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from corpus import BUILDER, LIGHTHOUSE, UNANSWERED, write_pdf


def test_the_sdk_s_client_gets_quotes_and_errors_and_nothing_from_outside(tmp_path):
    from mcp import Client, StdioServerParameters

    (folder := tmp_path / "open").mkdir()
    write_pdf(folder / "book.pdf", "A cover.", LIGHTHOUSE)
    (folder / "skipped.bin").touch()
    (tmp_path / "closed.txt").write_text("The Bell Rock Lighthouse was built by Ada Lund.")
    (tmp_path / "fields.toml").write_text('a = "Who?"')
    calls = [
        ("ask", {"question": " "}),
        ("ask", {}),
        ("extract", {"fields": str(tmp_path / "fields.toml")}),
        ("extract", {"fields": {"who": BUILDER}, "files": str(tmp_path / "closed.txt")}),
        ("ask", {"question": BUILDER}),
        ("ask", {"question": UNANSWERED}),
        ("extract", {"fields": {"who": {"question": BUILDER}}}),
    ]

    async def talk():
        arguments = ["-m", "demur", "mcp", str(folder), "--model", "small"]
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            return [await client.call_tool(name, given) for name, given in calls]

    with ThreadPoolExecutor(1) as own_loop:
        *refused, answered, declined, table = own_loop.submit(asyncio.run, talk()).result()
    assert all(result.is_error for result in refused) and "empty" in refused[0].content[0].text
    answered, declined, table = (result.structured_content for result in (answered, declined, table))
    assert (answered["answer"], answered["page"], answered["declined"]) == ("Robert Stevenson", 2, False)
    assert declined["declined"] and declined["closest"]["source"].endswith("book.pdf")
    assert [row["answer"] for row in table["rows"]] == ["Robert Stevenson", None] and table["remaining"] == 0
