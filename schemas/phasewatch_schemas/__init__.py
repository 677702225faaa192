"""What the daemon and its clients agree on: frames, labels, events, messages and configuration."""
