"""The one reader of typed answers, which runs nothing that is typed. docs/architecture.md has its steps."""
