"""The papers that factmorph reproduces, each with its data, protocol, records and report."""
