"""The command line: registry, option parser, table loop and one module per tool."""
