"""An indexed page's content as Markdown, for programs and assistants."""
