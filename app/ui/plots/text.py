"""Users' text as it is drawn in plots and figures."""

# XML 1.0 forbids these characters, even as references. Each is shown as its Unicode control picture, such as ␛.
_REPLACEMENTS = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\t\n\r"}
_REPLACEMENTS |= dict.fromkeys([*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD)
_SPACES = str.maketrans("\t\n\r", "   ")


def printable(text: str) -> str:
    return text.translate(_REPLACEMENTS)


def one_line(text: str) -> str:
    return printable(text).translate(_SPACES)
