"""The games as text, for language models: what a turn says, how a reply is read, and the grade of each move."""
