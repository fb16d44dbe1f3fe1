"""The course without a kernel: the web book and the slide decks, both made from the notebooks.

`outline` reads a lesson. `stops` chooses the settings of a widget, and `frames` draws them.
`extension` gives Sphinx the book's pages; `plans`, `slides` and `deck` make a deck.
"""
