"""Finding the table in a grid of cells. It goes by the shape of the lines, and never by how extreme a value is.

| Module | Its question |
| --- | --- |
| `pattern` | What kind of cell does each column hold, and how well does each line fit that? |
| `labels` | Is a line labelled like the rows? |
| `find` | Where do the tables lie? |
| `ends` | Which lines of a table's stretch are its rows? |
| `summaries` | Which of those rows are totals or means? `arithmetic` checks their numbers. |
| `heading`, `names` | Which lines hold the names, and what is each column called? |
| `choice` | Which table is read? |
| `layout` | Which columns does it have? |
| `report` | What is the user told? |

A line is given by its position in the grid, from 0, which the code calls `at`.
"""
