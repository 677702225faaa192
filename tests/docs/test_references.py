"""Checks what the site's build cannot: pointers from outside docs/, the pages' commands and their reference."""

import re
import shlex
from pathlib import Path

from phasewatch.cli.main import COMMANDS, app

ROOT = Path(__file__).parents[2]
SOURCE_PATTERNS = (
    "*.md",
    "daemon/**/*.py",
    "schemas/**/*.py",
    "clients/**/*.py",
    "clients/c/*",
    "systemd/**/*.service",
)


def test_pages_that_source_files_name_exist():
    paths = [path for pattern in SOURCE_PATTERNS for path in ROOT.glob(pattern)]
    pages = {page for path in paths for page in re.findall(r"\bdocs/[\w/-]+\.\w+", path.read_text("utf-8"))}
    assert "docs/wire.md" in pages
    assert [page for page in pages if not (ROOT / page).exists()] == []


def test_command_reference_has_every_option():
    def find_options(text):
        return set(re.findall(r"^\* `(--[\w-]+)", text, re.MULTILINE))

    text = (ROOT / "docs/commands.md").read_text("utf-8")
    committed, current = (
        re.split(r"^## ", page, flags=re.MULTILINE)[-len(COMMANDS) :] for page in (text, app.generate_docs())
    )
    assert "--analyse" in find_options(text)
    assert list(map(find_options, committed)) == list(map(find_options, current)), "run `make docs`"


def test_commands_in_the_manual_parse():
    text = "".join(path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")])
    scripts = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    commands = re.findall(r"^phasewatch ([^>&\n]+)", scripts, re.MULTILINE)
    assert len(commands) > len(COMMANDS)
    for command in commands:
        app.parse_args(shlex.split(command, comments=True), exit_on_error=False)
