"""The rules, by family. Each family names its rules, and their modules, in `RULES`."""
