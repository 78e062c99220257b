"""What `import bakeoff` offers."""
