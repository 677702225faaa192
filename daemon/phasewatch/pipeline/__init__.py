"""The path from a frame source to a run file, shared by every command."""
