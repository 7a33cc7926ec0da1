"""The site of `make docs`. Its source is the whole repository, so links also work in a clone."""

project = "shda"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "index"
include_patterns = ["index.rst", "C*.md", "docs/*.md", "docs/*.rst", "config/README.md"]
myst_heading_anchors = 3
napoleon_use_ivar = True
strip_signature_backslash = True  # Keeps the underscore of `classes_`.
autodoc_inherit_docstrings = False
autodoc_default_options = {
    "members": True,
    "show-inheritance": True,
    "exclude-members": "set_fit_request, set_score_request, set_predict_request",
}
autodoc_typehints = "none"
html_show_copyright = False
html_theme_options = {"page_width": "1200px"}
