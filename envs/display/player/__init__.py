"""An episode as a player in a web page, which repeats the view's own drawing calls."""
