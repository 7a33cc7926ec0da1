"""The README's example runs, and the docs' links lead somewhere."""

import re

from tests.workflows import ROOT


def test_the_python_example(capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    exec(example, {})
    assert float(capsys.readouterr().out.split()[0]) > 0.85


def test_links_lead_to_files():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config/README.md"]
    links = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
