"""Errors in a file, and text that is safe to show on a terminal."""

EXCERPT_WIDTH = 100
CUT = " [text cut] "


def printable(text: str) -> str:
    """Spell out every character that a terminal would obey or hide, but for line breaks."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def shorten(text: str, width: int = 60) -> str:
    """The text or, if it is too long, its ends. Words mark the cut, as dots read as mathematics."""
    if len(text) <= width:
        return text
    third = max(width - len(CUT), 3) // 3
    return text[: 2 * third] + CUT + text[-third:]


class Malformed(Exception):
    """Text that is not in the language. `offset` counts characters from the start of the file."""

    def __init__(self, reason: str, offset: int = 0) -> None:
        super().__init__(reason)
        self.reason = reason
        self.offset = offset

    def locate(self, text: str) -> tuple[int, int, str]:
        """The line, the column, and the reason above that line with a caret under the place."""
        start = text.rfind("\n", 0, self.offset) + 1
        before = text[start : self.offset]
        after = text[self.offset : self.offset + EXCERPT_WIDTH // 2].partition("\n")[0]
        shown = before if len(before) <= EXCERPT_WIDTH else CUT + before[-EXCERPT_WIDTH // 2 :]
        shown, after = (printable(part.replace("\t", " ")) for part in (shown, after))
        excerpt = f"{printable(self.reason)}\n  | {shown}{after}\n  | {' ' * len(shown)}^"
        return text.count("\n", 0, start) + 1, len(before) + 1, excerpt
