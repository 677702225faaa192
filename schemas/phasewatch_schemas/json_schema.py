"""JSON Schema for other languages and for editors. Regenerate it with `python -m phasewatch_schemas.json_schema`."""

from pathlib import Path

import msgspec

from phasewatch_schemas import wire
from phasewatch_schemas.config import Config
from phasewatch_schemas.status import Alert, Status

JSON_DIRECTORY = Path(__file__).parent.parent / "json"
TYPES = {"request": wire.Request, "reply": wire.Reply | Status, "alert": Alert, "config": Config}


def generate_schemas() -> dict[Path, bytes]:
    """Return the content of each schema file by path."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    encoded = {name: msgspec.json.encode(dialect | msgspec.json.schema(kind)) for name, kind in TYPES.items()}
    return {JSON_DIRECTORY / f"{name}.schema.json": msgspec.json.format(text) + b"\n" for name, text in encoded.items()}


if __name__ == "__main__":
    JSON_DIRECTORY.mkdir(exist_ok=True)
    for path, text in generate_schemas().items():
        path.write_bytes(text)
