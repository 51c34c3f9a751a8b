"""Documents as terminal text, files and figures. Renderers lay out and escape, knowing no statistics.

A file format is a module here with a function `render(edition) -> str | bytes`, listed below.
The command line, its help and the workbench offer whatever is listed.
"""

FORMATS = {
    ".html": "nofluke.render.html",
    ".md": "nofluke.render.markdown",
    ".docx": "nofluke.render.word",
    ".tex": "nofluke.render.latex",
    ".pdf": "nofluke.render.pdf",
    ".xlsx": "nofluke.render.excel",
    ".json": "nofluke.render.json",
}
