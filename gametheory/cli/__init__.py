"""The `gametheory` command: thin commands over the public interface."""
