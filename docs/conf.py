"""Sphinx settings for the web book, whose sources are the repository itself."""

project = html_title = "banditlab"
author = "The banditlab developers"
copyright = "2027, the banditlab developers. Text under CC BY 4.0, code under the MIT License"

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.githubpages"]
extensions += ["banditlab.book.extension"]
include_patterns = ["index.md", "docs/*.md", "notebooks/*.ipynb", "exercises/*.ipynb"]
include_patterns += ["solutions/*.ipynb", "CHANGELOG.md"]

nb_execution_mode = "off"  # the lessons are committed with their outputs
myst_enable_extensions = ["dollarmath", "html_image"]
myst_heading_anchors = 3
myst_update_mathjax = False
html_math_renderer = "mathml"

default_role = "literal"
autodoc_inherit_docstrings = False
autodoc_typehints = "none"
autodoc_member_order = "bysource"
napoleon_use_ivar = True
napoleon_use_param = False  # or each word of "array of shape (batches,)" is looked up as a type

html_theme = "sphinx_book_theme"
templates_path = ["templates"]
html_static_path = ["static"]
html_css_files = ["book.css"]
html_js_files = [(name, {"defer": "defer"}) for name in ("reading.js", "exercises.js")]
html_copy_source = False
html_theme_options = {
    "home_page_in_toc": True,
    "navbar_persistent": [],  # one search box
    "use_download_button": False,
}
html_context = {"default_mode": "auto"}
