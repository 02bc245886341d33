"""The colours of every page and figure, chosen to stay apart for colour-blind readers."""

# Okabe and Ito's set.
BLUE, VERMILION, GREEN, PINK = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
ORANGE, SKY, YELLOW, GREY = "#e69f00", "#56b4e9", "#f0e442", "#8a8f98"
SERIES = (BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, YELLOW, GREY)
INK, MUTED, RULE = "#1f2328", "#5b626b", "#dfdcd5"
