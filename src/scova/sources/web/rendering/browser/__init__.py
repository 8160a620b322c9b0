"""The step "render this page". It knows no source, catalog or network: all that a page loads comes from a callback."""
