"""The controls round the canvas. They emit on user input only, and show whatever the store holds."""
