"""demur check"""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from demur.cli.options import Data, DocumentPaths, Exclude, Include, Json, scope_of
from demur.cli.terminal import say, show, show_json
from demur.errors import count_of


def check(
    data: Data,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the repaired questions as SQuAD 2.0 JSON.")] = None,
    document_paths: DocumentPaths = None,
    json: Json = False,
    include: Include = None,
    exclude: Exclude = None,
) -> None:
    """Find and repair faults in a labelled file."""
    from demur.labels.squad import write_squad
    from demur.tasks.files_named import inspect_questions
    from demur.tasks.outputs import require_no_named_document, require_squad_file

    if out:
        require_squad_file(out, data, document_paths)
    labelled, documents = inspect_questions(
        data, scope_of(document_paths, include, exclude), located=True, outputs=[out] if out else []
    )
    require_no_named_document(out, documents)
    usable, total = labelled.usable(), len(labelled.examples)
    repaired = Counter(finding.kind for finding in labelled.findings if finding.repaired)
    problems = [finding for finding in labelled.findings if not finding.repaired]
    unusable = [example.id for example in labelled.examples if example.id in labelled.unusable]
    if out:
        write_squad(out, usable)
        left_out = f", and left out {len(unusable):,} (id {', '.join(unusable)})" if unusable else ""
        say(f"{out}: wrote {count_of(len(usable), 'question')}{left_out}.")
    if json:
        counts = {"questions": total, "usable": len(usable), "repaired": repaired.total(), "unrepaired": len(problems)}
        return show_json(counts | {"unusable": unusable, "findings": [asdict(one) for one in labelled.findings]})
    unanswerable = sum(not example.answerable for example in usable)
    show(f"{data}: {count_of(total, 'question')}, {len(usable):,} usable, {unanswerable:,} of those unanswerable.")
    for kind, count in repaired.items():
        show(f"Repaired {count:,}: {kind}.")
    for finding in problems:
        show(f"Not repaired: id {finding.id} ({finding.place}): {finding.kind}.")
    if not labelled.findings:
        show("No faults found.")
