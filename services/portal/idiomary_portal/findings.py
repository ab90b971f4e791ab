"""A review as Markdown, for the MCP tool."""

from idiomary.engine.answers import Finding, ReviewResponse
from idiomary.engine.context.text import fenced
from idiomary.engine.notation import notation_of
from idiomary.engine.wording import cite
from idiomary_portal.markdown import fitted


def review_markdown(answer: ReviewResponse, budget: int) -> str:
    heading = f"Files reviewed: {answer.files}. Findings: {len(answer.findings)}.\n"
    problems = [
        f"{'Read in part' if each.partly_read else 'Not reviewed'}: {each.path}: {each.reason}\n"
        for each in answer.problems
    ]
    return fitted(budget, [heading, *problems, *map(_finding, answer.findings)])


def _finding(finding: Finding) -> str:
    cell = f"cell {finding.cell}:" if finding.cell else ""
    code = (
        fenced(finding.example_code, notation_of(finding.example.language).lexer)
        if finding.example_code
        else ""
    )
    return f"\n{finding.path}:{cell}{finding.line}: {finding.message} One is {cite(finding.example)}\n{code}"
