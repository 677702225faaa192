"""Write docs/commands.md from the commands' help. It is committed, so that the repository has the whole manual."""

from pathlib import Path

from cyclopts.docs import generate_markdown_docs

from phasewatch.cli.main import app

HEADER = "# Commands\n\n`make docs` generates this page from the text of `phasewatch COMMAND --help`.\n\n"

reference = generate_markdown_docs(app, heading_level=2, generate_toc=False, no_root_title=True)
reference = reference.replace(" *[default: False]*", "")
(Path(__file__).parents[1] / "docs/commands.md").write_text(f"{HEADER}{reference.strip()}\n", "utf-8")
