"""The daemon: run management, transport, alerts, metrics and configuration."""
