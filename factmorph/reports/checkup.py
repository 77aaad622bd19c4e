"""What `doctor` found, as terminal text."""

from factmorph.records.checkups import Checkup
from factmorph.terminal import one_line, wrapped

_NAME_WIDTH = 20


def checkup_text(checkup: Checkup) -> str:
    lines = []
    for finding in checkup.findings:
        status = finding.status.upper() if finding.status == "broken" else finding.status
        label = f"{status:8}{one_line(finding.name):{_NAME_WIDTH}} "
        lines.append(wrapped(finding.detail, label))
        if finding.fix:  # On one line, so that it can be pasted.
            lines.append(f"{'':10}{one_line(finding.fix)}")
    broken = ", ".join(one_line(x.name) for x in checkup.findings if x.status == "broken")
    return "\n".join([*lines, "", f"Broken: {broken}." if broken else "Nothing is broken."])
