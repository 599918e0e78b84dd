"""The independent certificate checker. Trusted."""
