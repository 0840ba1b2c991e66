"""Help texts: of one tool, and the list of all."""

import textwrap

from lidtools.cli import registry
from lidtools.cli.flags import Flag
from lidtools.cli.tool import Tool
from lidtools.options import flag_name

_WIDTH = 110


def tool_help(tool: Tool) -> str:
    """Return the sentence, usage, details, example and flags of a tool."""
    parts = [registry.summary(tool.name), f"Usage: {tool.usage}", registry.details(tool.module)]
    for title, flags in (("Options", tool.own_flags), ("Standard options", tool.standard_flags)):
        if flags:
            parts.append(f"{title}:\n" + _columns({flag_usage(flag): flag.help for flag in flags}))
    return "\n\n".join(filter(None, parts)) + "\n"


def flag_usage(flag: Flag) -> str:
    """Show how a flag is written."""
    return flag_name(flag.name) + ("[=BOOL]" if flag.type is bool else f"={flag.metavar}")


def tool_list() -> str:
    """Return every tool with its sentence, in groups."""
    parts = [
        "Usage: lidtools <tool> [options] <arguments>\n"
        "Each tool is also a command of its own, and explains itself with --help.\n"
        "`lidtools --utils` prints the folder of the experiment scripts and job launchers."
    ]
    tools = registry.tools()
    for group in registry.GROUPS:
        rows = {name: registry.summary(name) for name in tools if tools[name] == group}
        parts.append(f"{registry.group_title(group)}:\n{_columns(rows)}")
    return "\n\n".join(parts) + "\n"


def _columns(rows: dict[str, str], indent: int = 32) -> str:
    lines = []
    for left, right in rows.items():
        wrapped = textwrap.wrap(right, _WIDTH - indent, break_on_hyphens=False)
        fits = len(left) + 3 <= indent
        lines.append(f"  {left:<{indent - 2}}{wrapped.pop(0)}" if fits else f"  {left}")
        lines += [" " * indent + line for line in wrapped]
    return "\n".join(lines)
