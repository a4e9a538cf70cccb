"""What views draw with: the canvas, shapes, the palette and widgets."""
