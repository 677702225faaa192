"""Frame sources: a socket, files, growing files and a watched directory."""
